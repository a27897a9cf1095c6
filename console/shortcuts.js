// Keys that work on every page, and the sheet that lists them.

import { signedIn } from "./base/api.js";
import { h, visible } from "./base/dom.js";
import { go, href } from "./base/route.js";
import { closeButton, openDialog } from "./parts/dialog.js";
import { row } from "./parts/pieces.js";
import { openSections } from "./sections.js";
import { toggleTheme } from "./theme.js";

/** @param {1 | -1} step */
function moveByRow(step) {
  const rows = visible("main tbody tr, main [role=treeitem]");
  const at = rows.findLastIndex((line) => line.contains(document.activeElement));
  const next = rows[at < 0 ? 0 : at + step];
  if (!next) return;
  const target = visible("a, button", next)[0] ?? next;
  if (target === next) next.tabIndex = -1;
  target.focus();
}

/** @param {string} selector */
const first = (selector) => visible(`main ${selector}`)[0];

/** @type {[key: string, meaning: string, act: () => void][]} */
const KEYS = [
  ["/", "Search or filter", () => first("[type=search]")?.focus()],
  ["j", "Next row; Enter opens it", () => moveByRow(1)],
  ["k", "Previous row", () => moveByRow(-1)],
  ["n", "Next page", () => first("[rel=next]")?.click()],
  ["p", "Previous page", () => first("[rel=prev]")?.click()],
  ["u", "Up to the list", () => first(".parent")?.click()],
  ["a", "In a review: go to the approval’s reason", () => first("#approval-reason")?.focus()],
  ["d", "In a review: deny, after asking", () => first("#deny")?.click()],
  ["t", "Light or dark", toggleTheme],
  ["?", "This sheet", showShortcuts],
];

export function showShortcuts() {
  /** @type {(keys: string[], meaning: string) => HTMLElement} */
  const line = (keys, meaning) => h("li", {}, meaning, row(keys.map((key) => h("kbd", {}, key))));
  const places = openSections().map(({ key, name }) => line(["g", key], name));
  const actions = KEYS.map(([key, meaning]) => line([key], meaning));
  openDialog(
    "Keyboard shortcuts",
    h(
      "div",
      { class: "shortcuts" },
      h("ul", {}, actions),
      h("ul", {}, places, line(["Esc"], "Leave a field")),
    ),
    h("div", { class: "buttons" }, closeButton("Close")),
  );
}

let isGoing = false;

/** @param {string} key */
function actionFor(key) {
  const section = isGoing && openSections().find((section) => section.key === key);
  isGoing = key === "g";
  return section ? () => go(href([section.id])) : KEYS.find(([known]) => known === key)?.[2];
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !signedIn() || document.querySelector("dialog"))
    return;
  const { target, key } = event;
  const isTyping =
    target instanceof HTMLElement && target.matches("select, input:not([type=checkbox], [type=radio])");
  if (isTyping && key === "Escape") target.blur();
  const act = !isTyping && actionFor(key);
  if (!act) return;
  event.preventDefault();
  act();
}
