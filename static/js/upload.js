// Uploads a file as soon as it is selected or dropped, and shows the progress.
import { showToast } from "./toasts.js";

for (const form of document.querySelectorAll("form.drop")) {
  const input = form.querySelector("input");
  const progressBar = form.querySelector("progress");

  input.addEventListener("change", () => {
    const [file] = input.files;
    if (!file) return;
    if (file.size <= Number(form.dataset.limit)) return form.dispatchEvent(new Event("file-chosen"));
    showToast({ text: form.dataset.tooLarge, level: "error" });
    form.reset();
  });
  form.addEventListener("htmx:xhr:progress", ({ detail }) => {
    if (detail.total) progressBar.value = Math.max(progressBar.value, detail.loaded / detail.total);
  });
  form.addEventListener("htmx:afterRequest", () => {
    progressBar.value = 0;
    form.reset(); // so that selecting the same file again fires a change event
  });
  for (const eventName of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(eventName, () => form.classList.toggle("dragging", eventName === "dragenter"));
  }
}
