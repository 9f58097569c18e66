// Saves the values of each form[data-draft] when the session expires, and restores them after login.
// A form that is absent after login is fetched again, so its hx-post URL must also accept GET.
import { showToast } from "./toasts.js";

const STORAGE_KEY = "hindsight-drafts";
const getCurrentUrl = () => location.pathname + location.search;
const findByUrl = (attribute, url) => document.querySelector(`[${attribute}="${CSS.escape(url)}"]`);

document.addEventListener("login-expired", ({ detail }) => {
  const drafts = [...document.querySelectorAll("form[data-draft]")].map((form) => ({
    address: form.getAttribute("hx-post"),
    values: [...new FormData(form)].filter(([name]) => name !== "csrfmiddlewaretoken"),
  }));
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ page: getCurrentUrl(), operator: document.body.dataset.operator, drafts }));
  location.assign(detail.url);
});

async function reopenForm(url) {
  const opener = findByUrl("hx-get", url);
  const isOpenerVisible = opener?.checkVisibility();
  await htmx.ajax("GET", url, isOpenerVisible ? { source: opener } : { target: "#dialog" });
  return findByUrl("hx-post", url);
}

// The version field is restored too, so that a concurrent edit is still detected.
function fillForm(form, values) {
  for (const field of form.elements) {
    const saved = values.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.type === "checkbox" || field.type === "radio") field.checked = saved.includes(field.value);
    else if (saved.length) field.value = saved[0];
  }
}

async function restoreDrafts() {
  const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  const { operator } = document.body.dataset;
  if (!saved || !operator) return;
  sessionStorage.removeItem(STORAGE_KEY);
  if (saved.page !== getCurrentUrl() || saved.operator !== operator) return;
  for (const { address: url, values } of saved.drafts) {
    const form = findByUrl("hx-post", url) ?? (await reopenForm(url));
    if (form) fillForm(form, values);
  }
  if (saved.drafts.length) showToast({ text: document.getElementById("toasts").dataset.restored, level: "info" });
}

addEventListener("load", restoreDrafts);
