// Light or dark: as the system has it, until someone chooses the other.

const KEY = "sandgate-theme";
const root = document.documentElement;
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The browser forbids storage, so a choice lasts as long as the page.
  }
}

export function restoreTheme() {
  withStorage((storage) => {
    root.dataset.theme = storage.getItem(KEY) ?? "";
  });
}

export function toggleTheme() {
  const other = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  const chosen = other === systemTheme() ? "" : other;
  root.dataset.theme = chosen;
  withStorage((storage) => storage.setItem(KEY, chosen));
}
