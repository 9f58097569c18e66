// Refreshes the memory elements on a page after a change, and handles the focus and closing of inline editors.

document.addEventListener("memories-changed", ({ detail }) => {
  for (const id of detail?.ids ?? []) {
    document.querySelectorAll(`[data-memory="${id}"]`).forEach((memory) => htmx.trigger(memory, "refresh"));
  }
});

// Put the caret at the end of the text when an editor opens.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  const field = target.matches(".editor") && target.querySelector("[autofocus]");
  if (field) field.selectionStart = field.value.length;
});

document.addEventListener("click", ({ target }) => {
  const editor = target.closest("[data-cancel]")?.closest(".editor");
  if (!editor) return;
  editor.replaceChildren();
  editor.closest("[tabindex]").focus({ preventScroll: true });
});
