// The test box of an experience card: templates/cards/test_box.html.

const BOX_SELECTOR = "[data-card-test]";
const runTest = (box) => box.querySelector("[data-run-test]").click();
const getCardElement = (element) => element.closest("[data-memory], .memory");
// While an add-example request is in flight: the card element, and the requests deferred until its new version is known.
let pendingAddition = null;

// In the capture phase, so that Enter and Ctrl+Enter never reach the enclosing form.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches(`${BOX_SELECTOR} input`)) return;
    event.preventDefault();
    event.stopPropagation();
    runTest(event.target.closest(BOX_SELECTOR));
  },
  { capture: true },
);

// In a card form, append the example to the unsaved field or, if that is blank, to the examples generated since it opened.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-append-example]");
  if (!button) return;
  const box = button.closest(BOX_SELECTOR);
  const field = button.form.elements.example_queries;
  field.value = `${(field.value.trim() || button.dataset.examples).trim()}\n${button.value}`.trim();
  box.querySelector("input").focus();
  runTest(box);
});

document.addEventListener("htmx:beforeSend", ({ target, detail }) => {
  if (!target.matches("[data-add-example]")) return;
  pendingAddition = { card: getCardElement(target), deferredRequests: [] };
  detail.xhr.addEventListener("loadend", () => (pendingAddition = null));
});

// A decision sent during an add-example request would have a stale version, so it is deferred until that succeeds.
document.addEventListener("htmx:confirm", (event) => {
  const { verb, issueRequest } = event.detail;
  if (verb !== "post" || !pendingAddition?.card.contains(event.target) || event.target.closest(BOX_SELECTOR)) return;
  event.preventDefault();
  pendingAddition.deferredRequests = [issueRequest];
});

document.addEventListener("example-added", ({ detail: { id, version } }) => {
  const { card, deferredRequests } = pendingAddition ?? {};
  card?.querySelectorAll("[hx-vals*=version]").forEach((control) => control.setAttribute("hx-vals", JSON.stringify({ version })));
  pendingAddition = null;
  if (deferredRequests?.length) deferredRequests[0](true);
  else htmx.trigger(document.body, "memories-changed", { ids: [id] });
});

// A refreshed card keeps the question (hx-preserve), so its result is computed again.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  for (const box of target.querySelectorAll(BOX_SELECTOR)) {
    if (box.querySelector("input").value && !box.querySelector(".card-test-result").hasChildNodes()) runTest(box);
  }
});
