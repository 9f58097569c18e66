// Adds the CSRF token to every htmx request, and shows a toast when a request fails.
import { showToast } from "./toasts.js";

const messages = document.getElementById("toasts").dataset;

// The cookie is read each time because logging in from another tab replaces the token.
function getCsrfToken() {
  const prefix = `${document.body.dataset.csrfCookie}=`;
  const cookie = document.cookie.split("; ").find((entry) => entry.startsWith(prefix));
  return cookie?.slice(prefix.length) ?? document.body.dataset.csrfToken;
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = getCsrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
  if (detail.verb !== "get") return;
  // Omit empty filters from the query string.
  for (const [name, value] of [...detail.formData]) if (!value) detail.formData.delete(name);
});

document.addEventListener("htmx:sendError", () => showToast({ text: messages.offline, level: "error" }));

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const hasServerToast = xhr.getResponseHeader("HX-Trigger")?.includes('"toasts"');
  if (hasServerToast || xhr.status === 401) return;
  showToast({ text: { 403: messages.forbidden, 404: messages.missing }[xhr.status] ?? messages.failed, level: "error" });
});
