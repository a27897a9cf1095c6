// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import { h } from "../base/dom.js";
import { go } from "../base/route.js";
import { actionForm } from "./form.js";

/** @typedef {import("../base/dom.js").Content} Content */

export function closeDialog() {
  document.querySelector("dialog")?.close();
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function openDialog(title, ...content) {
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title" },
    h("h2", { id: "dialog-title" }, title),
    ...content,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} label */
export const closeButton = (label) => h("button", { type: "button", click: closeDialog }, label);

/**
 * Asks before a change, and then shows the target, or else this page anew.
 * @param {{ title: string, fields: Content, verb: string, look?: "primary" | "danger", target?: string }} question
 * @param {(values: Record<string, string | undefined>) => Promise<unknown>} act
 */
export function askThen({ title, fields, verb, look = "primary", target }, act) {
  /** @param {Record<string, string | undefined>} values */
  const finish = async (values) => {
    await act(values);
    closeDialog();
    go(target ?? location.hash);
  };
  openDialog(title, actionForm(finish, fields, [closeButton("Cancel"), h("button", { class: look }, verb)]));
}
