// Light or dark: as the system has it, until someone chooses the other.

import { recall, remember } from "./base/storage.js";

const KEY = "sandgate-theme";
const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function restoreTheme() {
  root.dataset.theme = recall(KEY);
}

export function toggleTheme() {
  const other = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  const chosen = other === systemTheme() ? "" : other;
  root.dataset.theme = chosen;
  remember(KEY, chosen);
}
