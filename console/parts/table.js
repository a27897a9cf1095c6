// Tables, and paging through them by the gate's cursor.

import { getPage } from "../base/api.js";
import { h } from "../base/dom.js";
import { here, hrefWith } from "../base/route.js";
import { awaited } from "./feedback.js";
import { empty, muted, row } from "./pieces.js";

/** @typedef {import("../base/dom.js").Content} Content */
/**
 * @template Row
 * @typedef {[title: string, cell: (row: Row) => Content, look?: string]} Column
 */

export const PAGE_ROWS = 50;
const CALLS_FOR_A_PAGE = 40;

/** The gate's cursors only lead onwards. @type {Map<string, string>} */
const pageBefore = new Map();

/**
 * A row's first link is where the row leads.
 * @param {MouseEvent} event
 */
function followRow({ target }) {
  if (!(target instanceof Element) || target.closest("a, button") || !getSelection()?.isCollapsed) return;
  target.closest("tbody tr")?.querySelector("a")?.click();
}

/**
 * @template Row
 * @param {string} caption
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(caption, columns, rows) {
  const titles = columns.map(([title, , look]) => h("th", { scope: "col", class: look }, title));
  const lines = rows.map((item) =>
    h(
      "tr",
      {},
      columns.map(([, cell, look]) => h("td", { class: look }, cell(item))),
    ),
  );
  return h(
    "div",
    { class: "table", click: followRow },
    h("table", { "aria-label": caption }, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, lines)),
  );
}

/**
 * @param {string} name
 * @param {string} rel
 * @param {string | false} target
 */
const step = (name, rel, target) =>
  h("a", { class: "button", id: `page-${rel}`, rel, href: target, "aria-disabled": !target && "true" }, name);

/**
 * The route's `cursor` says which page this is.
 * @param {number} rows on it
 * @param {string | null} next
 */
export function pager(rows, next) {
  const current = hrefWith({});
  const following = next !== null && hrefWith({ cursor: next });
  if (following) pageBefore.set(following, current);
  const previous = !!here().query.cursor && (pageBefore.get(current) ?? hrefWith({ cursor: null }));
  const steps = row(step("Previous", "prev", previous), step("Next", "next", following));
  return (
    (previous || following) &&
    h("nav", { class: "pager", "aria-label": "Pages" }, muted(`${rows} on this page`), steps)
  );
}

/**
 * The gate bounds the work of each call, so a search may take several to fill a page.
 * @param {import("../base/api.js").Path} path
 * @param {import("../base/route.js").Query} query
 */
async function fillPage(path, query) {
  const rows = [];
  let next = here().query.cursor ?? null;
  for (let calls = 0; calls < CALLS_FOR_A_PAGE && rows.length < PAGE_ROWS; calls++) {
    const page = await getPage(path, { ...query, after: next, limit: PAGE_ROWS - rows.length });
    rows.push(...page.body);
    next = page.next;
    if (next === null) break;
  }
  return { rows, next };
}

/**
 * A list that the gate gives a page at a time.
 * @template Row
 * @param {{ caption: string, columns: Column<Row>[], ifNone: Content }} list
 * @param {import("../base/api.js").Path} path
 * @param {import("../base/route.js").Query} query
 */
export function listing({ caption, columns, ifNone }, path, query) {
  const ifNoneYet = empty("Nothing so far", "There is more to search. Next goes on.");
  return awaited(
    () => fillPage(path, query),
    ({ rows, next }) => [
      rows.length ? table(caption, columns, rows) : next ? ifNoneYet : ifNone,
      pager(rows.length, next),
    ],
  );
}
