// What leaves the console: files, and text for the clipboard.

import { h } from "../base/dom.js";
import { toast, whileBusy } from "./feedback.js";
import { icon } from "./icons.js";
import { code } from "./pieces.js";

const KEPT_FOR_SAVING_MS = 60_000;

/**
 * The file is fetched first, so that an error is shown and never saved in its place.
 * @param {string} label
 * @param {string} fileName
 * @param {() => Promise<Blob>} ask
 */
export function download(label, fileName, ask) {
  const save = async () => {
    const url = URL.createObjectURL(new Blob([await ask()], { type: "application/octet-stream" }));
    h("a", { href: url, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(url), KEPT_FOR_SAVING_MS);
  };
  /** @type {HTMLButtonElement} */
  const button = h(
    "button",
    { type: "button", click: () => whileBusy(button, save) },
    icon("download"),
    label,
  );
  return button;
}

/**
 * Copies what is shown, so no control character reaches a terminal by way of the clipboard.
 * @param {string} text
 */
export function copyable(text) {
  const shown = code(text);
  const copy = () =>
    navigator.clipboard.writeText(shown.textContent).then(
      () => toast("good", "Copied."),
      () => toast("warn", "The browser did not allow copying."),
    );
  const button = { type: "button", class: "quiet", title: "Copy", "aria-label": "Copy", click: copy };
  return h("div", { class: "copyable" }, shown, isSecureContext && h("button", button, icon("copy")));
}
