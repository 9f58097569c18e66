// Chart tooltips, legend highlighting and the table toggle. Tooltip values are read from the figure's table.

const TOOLTIP_OFFSET_PIXELS = 14;
const tooltip = Object.assign(document.createElement("div"), { className: "chart-tip", hidden: true });
document.body.append(tooltip);
let tooltipSlot = null;

function createElement(tagName, className, ...children) {
  const element = Object.assign(document.createElement(tagName), { className });
  element.append(...children);
  return element;
}

function renderTooltip(slot) {
  const table = slot.closest(".figure").querySelector("table");
  const [, ...headings] = table.tHead.rows[0].cells;
  const [label, ...cells] = table.tBodies[0].rows[slot.dataset.slot].cells;
  tooltip.replaceChildren(
    createElement("strong", "", label.textContent),
    ...cells.flatMap((cell, columnIndex) => [
      createElement("span", `swatch ${headings[columnIndex].className}`, headings[columnIndex].textContent),
      createElement("b", "", ...cell.cloneNode(true).childNodes),
    ]),
  );
}

document.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const slot = target.closest?.(".chart [data-slot]");
  tooltip.hidden = !slot;
  if (slot && slot !== tooltipSlot) renderTooltip(slot);
  tooltipSlot = slot;
  if (!slot) return;
  const { width, height } = tooltip.getBoundingClientRect();
  const fitsRight = clientX + TOOLTIP_OFFSET_PIXELS + width < document.documentElement.clientWidth;
  tooltip.style.left = `${fitsRight ? clientX + TOOLTIP_OFFSET_PIXELS : clientX - TOOLTIP_OFFSET_PIXELS - width}px`;
  tooltip.style.top = `${Math.min(clientY + TOOLTIP_OFFSET_PIXELS, innerHeight - height - TOOLTIP_OFFSET_PIXELS)}px`;
});

document.addEventListener("scroll", () => (tooltip.hidden = true), { passive: true });

document.addEventListener("pointerover", ({ target }) => {
  for (const mark of document.querySelectorAll(".mark.faded")) mark.classList.remove("faded");
  const entry = target.closest?.(".legend [data-series]");
  for (const mark of entry?.closest(".chart").querySelectorAll(".mark") ?? []) {
    mark.classList.toggle("faded", mark.dataset.series !== entry.dataset.series);
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-show-table]");
  if (!button) return;
  const [chart, table] = button.closest(".figure").querySelectorAll(".chart, .table-wrap");
  [chart.hidden, table.hidden] = [table.hidden, chart.hidden];
  button.setAttribute("aria-pressed", chart.hidden);
});
