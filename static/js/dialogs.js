// The shared dialog: an htmx swap into #dialog opens it, and a "close-dialog" event closes it.

const dialog = document.getElementById("dialog");

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== dialog || dialog.open) return;
  dialog.showModal();
  const fieldSelector = ":is(input, textarea, select):enabled:not([type=hidden], [type=checkbox], [type=radio])";
  (dialog.querySelector("[autofocus]") ?? dialog.querySelector(fieldSelector))?.focus();
  // Focusing a field at the end of a long dialog scrolls the title and the preview out of view.
  dialog.scrollTop = 0;
});

document.addEventListener("close-dialog", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

document.addEventListener("click", ({ target }) => {
  target.closest("[data-close]")?.closest("dialog")?.close();
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
});
