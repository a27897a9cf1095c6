// The frame around every page: the menu, who is signed in, and where the focus goes when the page changes.

import { abandonPageCalls, get, mayRead, signedIn } from "./base/api.js";
import { fill, h } from "./base/dom.js";
import { compact } from "./base/format.js";
import { here, href } from "./base/route.js";
import { closeDialog } from "./parts/dialog.js";
import { icon } from "./parts/icons.js";
import { badge, clipped, empty, heading, link, muted, panel } from "./parts/pieces.js";
import { openSections, SECTIONS } from "./sections.js";
import { showShortcuts } from "./shortcuts.js";
import { toggleTheme } from "./theme.js";

const menu = h("nav", { class: "menu", "aria-label": "Sections" });
const main = h("main", { filled: settle });
const toDecide = h("span", { class: "count" });
let wantedFocus = "";

export const brand = () => h("div", { class: "brand" }, h("img", { src: "/icon.svg", alt: "" }), "Sandgate");

const focusHeading = () => main.querySelector("h1")?.focus({ preventScroll: true });

/** Runs as each part of a page arrives. A control that was in use gets the focus back; else the heading has it. */
function settle() {
  const title = main.querySelector("h1");
  document.title = title ? `${title.textContent} · Sandgate` : "Sandgate";
  if (document.activeElement !== document.body && document.activeElement !== title) return;
  const control = wantedFocus && document.getElementById(wantedFocus);
  if (control) control.focus({ preventScroll: true });
  if (document.activeElement === document.body) focusHeading();
}

/** @param {string} id */
function noSuchPage(id) {
  const back = link(href([]), "Go to the first page.");
  return SECTIONS.some((section) => section.id === id)
    ? [heading("Not for this role"), panel(empty("An orchestrator sees only sandboxes", back))]
    : [heading("No such page"), panel(empty("The console has nothing at this address", back))];
}

/** If the call fails, the page's own calls say why. */
function countReviews() {
  /** @param {Api.ReviewCounts} [counts] */
  const show = (counts) => fill(toDecide, !!counts?.open && badge(compact(counts.open), "warn"));
  get("reviews/counts").then(show, () => show());
}

export function showPage() {
  const route = here();
  const sections = openSections();
  const id = route.path[0] ?? sections[0]?.id ?? "";
  closeDialog();
  abandonPageCalls();
  wantedFocus = document.activeElement?.id ?? "";
  fill(
    menu,
    sections.map((section) =>
      h(
        "a",
        { href: href([section.id]), "aria-current": section.id === id && "page" },
        icon(section.id),
        section.name,
        section.id === "review" && toDecide,
      ),
    ),
  );
  fill(main, sections.find((section) => section.id === id)?.view(route) ?? noSuchPage(id));
  if (mayRead()) countReviews();
  scrollTo(0, 0);
  settle();
}

/** @param {() => void} leave */
export function shell(leave) {
  /** @type {(name: import("./parts/icons.js").IconName, label: string, click: () => void) => HTMLElement} */
  const tool = (name, label, click) =>
    h("button", { class: "quiet", title: label, "aria-label": label, click }, icon(name));
  /** @param {Event} event */
  const skip = (event) => {
    event.preventDefault();
    focusHeading();
  };
  const account = h(
    "div",
    { class: "account" },
    clipped(signedIn()?.name || "Unnamed token"),
    muted(signedIn()?.role),
    tool("theme", "Light or dark", toggleTheme),
    tool("keys", "Keyboard shortcuts", showShortcuts),
    tool("leave", "Sign out", leave),
  );
  return [
    h("a", { class: "skip button", href: href([]), click: skip }, "Skip to the content"),
    h("div", { class: "shell" }, h("header", { class: "side" }, brand(), menu, account), main),
  ];
}

/** Nothing that the session could see stays in memory. */
export function clearPage() {
  closeDialog();
  abandonPageCalls();
  fill(main);
}
