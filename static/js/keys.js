// Keyboard shortcuts. A key activates the visible control whose data-key matches ("a", or a chord such as "g q").
// A control inside a [data-row] is active only while that row has the focus; J and K move the focus between rows.

const DISABLED_STORAGE_KEY = "hindsight-shortcuts-off";
const CHORD_TIMEOUT_MILLISECONDS = 1500;
const helpDialog = document.getElementById("shortcuts");
let chordStartedAt = -Infinity;

const isVisible = (element) => (element.closest("details.menu") ?? element).checkVisibility({ visibilityProperty: true });
const getVisibleControls = () => [...document.querySelectorAll("[data-key]")].filter(isVisible);
const getVisibleRows = () => [...document.querySelectorAll("[data-row]")].filter(isVisible);
const getFocusedRow = () => document.activeElement.closest("[data-row]");
const isTextEntry = (target) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

function activateControl(key) {
  const control = getVisibleControls().find(
    (candidate) => candidate.dataset.key === key && [null, getFocusedRow()].includes(candidate.closest("[data-row]")),
  );
  if (control?.matches("input:not([type=checkbox])")) control.select();
  else control?.click();
  return Boolean(control);
}

function moveRowFocus(offset) {
  const nextRow = getFocusedRow() ? getVisibleRows()[getVisibleRows().indexOf(getFocusedRow()) + offset] : getVisibleRows()[0];
  nextRow?.focus();
  return Boolean(nextRow);
}

function handleFormKey(event) {
  const form = event.target.closest("form");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form) {
    event.preventDefault();
    // Click the button instead of submitting the form, so that htmx sends the button's name.
    form.querySelector("button.primary")?.click();
  } else if (event.key === "Escape" && !event.target.closest("dialog")) {
    const cancel = form?.querySelector("[data-cancel]");
    if (cancel) cancel.click();
    else if (isTextEntry(event.target)) event.target.blur();
  }
}

function handleShortcut(event) {
  const key = event.key.toLowerCase();
  const inChord = event.timeStamp - chordStartedAt < CHORD_TIMEOUT_MILLISECONDS;
  chordStartedAt = key === "g" && !inChord ? event.timeStamp : -Infinity;
  if (inChord) return activateControl(`g ${key}`);
  if (key === "j" || key === "k") return moveRowFocus(key === "j" ? 1 : -1);
  if (key === "enter" && !event.target.matches("[data-row]")) return false;
  // Ignore auto-repeat, which would approve or reject memories that the operator has not read.
  return !event.repeat && activateControl(key);
}

document.addEventListener("keydown", (event) => {
  // During IME composition, Enter and Escape are handled by the input method.
  if (event.isComposing || !event.key) return;
  handleFormKey(event);
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const isEditing = isTextEntry(event.target) || event.target.closest("form[data-draft]") || document.querySelector("dialog[open]");
  if (!hasModifier && !isEditing && !localStorage.getItem(DISABLED_STORAGE_KEY) && handleShortcut(event)) event.preventDefault();
});

// Replacing a row loses the focus. Restore it, so that the next shortcut applies to the same position.
let lastFocus = null;
function recordFocus() {
  if (document.activeElement.closest("dialog")) return;
  lastFocus = getFocusedRow() && { row: getFocusedRow(), index: getVisibleRows().indexOf(getFocusedRow()) };
}
recordFocus();
document.addEventListener("focusin", recordFocus);
document.addEventListener("htmx:afterSettle", () => {
  if (document.activeElement !== document.body || !lastFocus || lastFocus.row.isConnected) return;
  const successor = document.getElementById(lastFocus.row.id) ?? getVisibleRows()[lastFocus.index] ?? getVisibleRows().at(-1);
  successor?.focus({ preventScroll: true });
});

function createHelpItem(key, label) {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("span"), { textContent: label }));
  for (const part of key.split(" ")) {
    item.append(Object.assign(document.createElement("kbd"), { textContent: part[0].toUpperCase() + part.slice(1) }));
  }
  return item;
}

function getControlLabel(control) {
  const clone = control.cloneNode(true);
  clone.querySelectorAll("kbd, .count").forEach((hint) => hint.remove());
  return control.dataset.keyLabel ?? control.getAttribute("aria-label") ?? clone.textContent.trim();
}

// The help dialog is generated from the visible controls, so it always matches the page.
document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-open=shortcuts]")) return;
  const labels = new Map(getVisibleControls().map((control) => [control.dataset.key, getControlLabel(control)]));
  if (document.querySelector("[data-row]")) labels.set("j", helpDialog.dataset.next).set("k", helpDialog.dataset.previous);
  const createHelpItems = (isChord) => [...labels].filter(([key]) => key.includes(" ") === isChord).map((entry) => createHelpItem(...entry));
  helpDialog.querySelector("[data-page-keys]").replaceChildren(...createHelpItems(false));
  helpDialog.querySelector("[data-chords]").replaceChildren(...createHelpItems(true));
  helpDialog.querySelector("input").checked = !localStorage.getItem(DISABLED_STORAGE_KEY);
});

helpDialog?.addEventListener("change", ({ target }) => {
  if (target.checked) localStorage.removeItem(DISABLED_STORAGE_KEY);
  else localStorage.setItem(DISABLED_STORAGE_KEY, "1");
});
