// Toasts: Django messages, sent in the page on a full load and in an HX-Trigger header otherwise.

const MAX_VISIBLE_TOASTS = 3;
const MAX_SHORT_TEXT_LENGTH = 40;
const DURATION_SECONDS = { short: 4, long: 10 };
const region = document.getElementById("toasts");

export function showToast({ text, level = "success", undo = "" }) {
  const item = document.getElementById("toast-template").content.firstElementChild.cloneNode(true);
  item.dataset.level = level;
  item.querySelector(".toast-text").textContent = text;
  const undoButton = item.querySelector("[data-undo]");
  if (undo) {
    // The Z shortcut must undo the latest change, so only one toast has an undo button.
    region.querySelector("[data-undo]")?.closest(".toast").remove();
    undoButton.addEventListener("click", () => htmx.ajax("POST", undo, { source: region, swap: "none" }));
  } else {
    undoButton.remove();
  }
  item.addEventListener("click", (event) => event.target.closest("button") && item.remove());

  region.append(item);
  while (region.children.length > MAX_VISIBLE_TOASTS) region.firstElementChild.remove();
  // Reopening the popover moves it above an open dialog in the top layer.
  region.hidePopover();
  region.showPopover();
  const needsLongDuration = undo || level !== "success" || text.length > MAX_SHORT_TEXT_LENGTH;
  scheduleDismissal(item, needsLongDuration ? DURATION_SECONDS.long : DURATION_SECONDS.short);
}

function scheduleDismissal(item, seconds) {
  setTimeout(() => (item.matches(":hover, :focus-within") ? scheduleDismissal(item, 1) : item.remove()), seconds * 1000);
}

region.showPopover();
document.addEventListener("toasts", (event) => event.detail.items.forEach(showToast));
JSON.parse(document.getElementById("first-toasts").textContent).forEach(showToast);
