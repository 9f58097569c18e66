// Menus, the sidebar, the theme switch and copy buttons.
import { showToast } from "./toasts.js";

const YEAR_IN_SECONDS = 365 * 24 * 60 * 60;
const getOpenMenus = () => document.querySelectorAll("details.menu[open]");

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  // A cookie lets the server render the next page in this theme, with no flash of the other.
  document.cookie = `hindsight_theme=${theme}; path=/; max-age=${YEAR_IN_SECONDS}; samesite=lax`;
  for (const button of document.querySelectorAll("[data-set-theme]")) {
    button.setAttribute("aria-pressed", button.dataset.setTheme === theme);
  }
  document.dispatchEvent(new Event("theme-changed"));
}

async function copyToClipboard(button) {
  const source = button.closest(".copy").querySelector("pre");
  getSelection().selectAllChildren(source);
  // The Clipboard API exists only on HTTPS and localhost; elsewhere the text stays selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  showToast({ text: button.dataset.copy });
}

document.addEventListener("click", ({ target }) => {
  for (const menu of getOpenMenus()) menu.open = menu.contains(target) && !target.closest(".menu-item");
  const themeButton = target.closest("[data-set-theme]");
  if (themeButton) setTheme(themeButton.dataset.setTheme);
  const copyButton = target.closest("[data-copy]");
  if (copyButton) copyToClipboard(copyButton);
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of getOpenMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// scrollIntoView is avoided because it also moves the sequential focus navigation starting point.
const currentLink = document.querySelector(".nav [aria-current]");
if (currentLink) {
  const nav = currentLink.closest(".nav");
  nav.scrollTop = currentLink.getBoundingClientRect().bottom - nav.getBoundingClientRect().bottom + currentLink.offsetHeight;
}
