// The bulk action bar: shows the selection count and enables the actions when the selection is not empty.

const getRowCheckboxes = () => [...document.querySelectorAll('input[form="bulk"]')];
let lastClickedCheckbox = null;

function updateBulkBar() {
  const bar = document.getElementById("bulk");
  if (!bar) return;
  const selectedCount = getRowCheckboxes().filter((checkbox) => checkbox.checked).length;
  const allMatchesSelected = bar.elements.everything?.checked;
  const pageCheckbox = bar.querySelector("[data-tick-page]");
  pageCheckbox.checked = selectedCount > 0 && selectedCount === getRowCheckboxes().length;
  pageCheckbox.indeterminate = selectedCount > 0 && !pageCheckbox.checked;
  const countLabel = bar.querySelector("[data-ticked]");
  const labels = countLabel.dataset;
  countLabel.textContent = allMatchesSelected ? labels.everything : selectedCount ? labels.ticked.replace("#", selectedCount) : labels.none;
  bar.querySelector("fieldset").disabled = !(selectedCount || allMatchesSelected);
}

document.addEventListener("click", ({ target, shiftKey }) => {
  const bar = document.getElementById("bulk");
  if (!bar || target.form !== bar || target.type !== "checkbox") return;
  const checkboxes = getRowCheckboxes();
  if (!checkboxes.includes(target)) {
    for (const checkbox of checkboxes) checkbox.checked = target.checked;
  } else if (shiftKey && checkboxes.includes(lastClickedCheckbox)) {
    const [first, last] = [checkboxes.indexOf(lastClickedCheckbox), checkboxes.indexOf(target)].sort((a, b) => a - b);
    for (const checkbox of checkboxes.slice(first, last + 1)) checkbox.checked = target.checked;
  }
  // Deselecting any row clears the "everything" checkbox, which selects all matches.
  if (!target.checked && bar.elements.everything) bar.elements.everything.checked = false;
  lastClickedCheckbox = target;
  updateBulkBar();
});

document.addEventListener("htmx:afterSettle", updateBulkBar);
updateBulkBar();
