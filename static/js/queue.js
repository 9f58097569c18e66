// The review queue. It advances optimistically on a key press, before the server responds.
// An item is hidden while it is skipped, while its decision is in flight, and after the server has emptied its element.

const UPCOMING_ITEM_COUNT = 5;
const queue = document.getElementById("queue");
const endPanel = document.getElementById("queue-end");
const undoButton = document.getElementById("queue-undo");
// One undo function for each decision or skip, most recent last.
const undoStack = [];
const itemsInFlight = new WeakSet();

const getItems = () => [...queue.querySelectorAll(".review")];
const isDecided = (item) => !item.firstElementChild || item.dataset.state === "deciding";
const isPending = (item) => item.firstElementChild && !item.dataset.state;

function renderQueue() {
  const previous = queue.querySelector(".current");
  const [current, ...upcoming] = getItems().filter(isPending);
  for (const item of getItems()) {
    item.classList.toggle("current", item === current);
    item.classList.toggle("upcoming", upcoming.slice(0, UPCOMING_ITEM_COUNT).includes(item));
  }
  if (current && current !== previous) {
    current.focus({ preventScroll: true });
    scrollTo({ top: 0 });
    scrollToQuote(current);
  }
  const nextPageLoader = document.getElementById("queue-more");
  if (nextPageLoader && upcoming.length <= UPCOMING_ITEM_COUNT) htmx.trigger(nextPageLoader, "load-more");
  renderEndPanel(!current, !nextPageLoader && !queue.querySelector("[data-state=deciding]"));
  renderProgress();
}

function scrollToQuote(item) {
  const quote = item.querySelector(".excerpt-messages mark");
  const pane = quote?.closest(".excerpt-messages");
  if (quote) pane.scrollTop += quote.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}

function renderEndPanel(isAtEnd, isSynchronized) {
  if (endPanel.hidden) endPanel.replaceChildren(document.getElementById("queue-loading").content.cloneNode(true));
  endPanel.hidden = !isAtEnd;
  if (isAtEnd && isSynchronized) htmx.trigger(endPanel, "reached");
}

function renderProgress() {
  if (!undoButton) return;
  const decidedCount = getItems().filter(isDecided).length;
  document.getElementById("queue-done").textContent = document.getElementById("queue-bar").value = decidedCount;
  undoButton.disabled = !undoStack.length;
}

// Insert an item whose decision failed after the current item, so that a key press intended for the current item cannot hit it.
function requeueItem(item) {
  const current = queue.querySelector(".current");
  if (current && current !== item) current.after(item);
}

function waitForUndoUrl(xhr) {
  return new Promise((resolve) => {
    xhr.addEventListener("loadend", () => {
      const toasts = JSON.parse(xhr.getResponseHeader("HX-Trigger") ?? "{}").toasts?.items ?? [];
      resolve(toasts.find((toast) => toast.undo)?.undo);
    });
  });
}

queue.addEventListener("htmx:beforeSend", async ({ target, detail }) => {
  if (detail.requestConfig.verb !== "post" || target.matches("[data-run-test]")) return;
  const item = target.closest(".review");
  const undoUrl = waitForUndoUrl(detail.xhr);
  const undoStep = async () => (await undoUrl) && htmx.ajax("POST", await undoUrl, { source: undoButton, swap: "none" });
  undoStack.push(undoStep);
  if (target.matches("[data-decides]")) {
    item.dataset.state = "deciding";
    itemsInFlight.add(item);
    detail.xhr.addEventListener("loadend", () => itemsInFlight.delete(item));
  }
  renderQueue();

  if (await undoUrl) return;
  if (undoStack.includes(undoStep)) undoStack.splice(undoStack.indexOf(undoStep), 1);
  if (item.dataset.state === "deciding") {
    requeueItem(item);
    // After a 409 the item is refetched, and is shown again only if it is still pending.
    if (detail.xhr.status !== 409) delete item.dataset.state;
  }
  renderQueue();
});

// A refresh requested before a decision must not show the item again while that decision is in flight.
queue.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (detail.requestConfig.verb === "get" && itemsInFlight.has(target)) detail.shouldSwap = false;
});

queue.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.dataset.state === "deciding") delete target.dataset.state;
  // A memory whose risk has changed can appear on a later page too; remove the duplicate.
  const seenIds = new Set();
  for (const item of getItems()) seenIds.has(item.id) ? item.remove() : seenIds.add(item.id);
  // Deferred, because htmx has not yet processed the swapped-in elements.
  setTimeout(renderQueue);
});

queue.addEventListener("click", ({ target }) => {
  const item = target.closest("[data-skips]")?.closest(".review");
  if (!item) return;
  item.dataset.state = "skipped";
  undoStack.push(() => delete item.dataset.state);
  renderQueue();
});

// Undo steps are serialized, so that rapid presses apply in order.
let undoChain = Promise.resolve();
undoButton?.addEventListener("click", () => {
  const undoStep = undoStack.pop();
  if (undoStep) undoChain = undoChain.then(undoStep).then(renderQueue, renderQueue);
});

document.addEventListener("DOMContentLoaded", renderQueue);
