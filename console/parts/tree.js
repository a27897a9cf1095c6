// A dependency graph as a tree that folds. A branch is built only when it opens, so size costs nothing.

import { fill, h, visible } from "../base/dom.js";
import { counted, number, releaseName } from "../base/format.js";
import { input } from "./form.js";
import { empty, muted, packageName } from "./pieces.js";

/** @typedef {{ id: string, purl: string, needs: string[], marks: () => import("../base/dom.js").Content, target?: string }} Vertex */

const ROWS_AT_ONCE = 200;
const ROWS_OPEN_AT_FIRST = 40;

/**
 * The direct ones, and then whatever they do not lead to, such as a cycle.
 * @param {Map<string, Vertex>} graph
 * @param {string[]} direct
 */
function rootsOf(graph, direct) {
  const reached = new Set();
  const roots = [];
  for (const id of new Set([...direct, ...graph.keys()])) {
    if (reached.has(id) && !direct.includes(id)) continue;
    roots.push(id);
    const pending = [id];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      if (!reached.has(next)) pending.push(...(graph.get(next)?.needs ?? []));
      reached.add(next);
    }
  }
  return roots;
}

/**
 * @param {Map<string, Vertex>} graph
 * @param {string[]} ids
 * @param {string[]} above
 * @returns {HTMLElement[]}
 */
function branches(graph, ids, above) {
  const shown = ids.slice(0, ROWS_AT_ONCE).flatMap((id) => {
    const vertex = graph.get(id);
    return vertex ? [branch(graph, vertex, above)] : [];
  });
  const rest = ids.slice(ROWS_AT_ONCE);
  if (!rest.length) return shown;
  const showRest = () => {
    const following = branches(graph, rest, above);
    more.replaceWith(...following);
    following[0]?.focus();
  };
  const more = item(
    { activate: showRest },
    h("span", { class: "more" }, `Show more of ${number(rest.length)}`),
  );
  return [...shown, more];
}

/**
 * @param {import("../base/dom.js").Attributes} attributes
 * @param {import("../base/dom.js").Content[]} content
 */
const item = (attributes, ...content) =>
  h("li", { role: "treeitem", tabindex: -1, ...attributes }, h("div", {}, ...content));

/**
 * @param {Map<string, Vertex>} graph
 * @param {Vertex} vertex
 * @param {string[]} above
 */
function branch(graph, { id, purl, needs, marks, target }, above) {
  const isCycle = above.includes(id);
  const folds = needs.length > 0 && !isCycle;
  const toggle = () => {
    const opens = line.ariaExpanded === "false";
    line.ariaExpanded = String(opens);
    if (opens) line.append(h("ul", { role: "group" }, branches(graph, needs, [...above, id])));
    else line.lastElementChild?.remove();
  };
  const line = item(
    folds ? { "aria-expanded": "false", activate: toggle } : {},
    target ? h("a", { href: target, tabindex: -1 }, packageName(purl)) : packageName(purl),
    marks(),
    isCycle ? muted("cycle") : folds && muted(counted(needs.length, "dependency", "dependencies")),
  );
  return line;
}

/** @param {Element} line */
const activate = (line) => line.dispatchEvent(new Event("activate"));

/** @param {Event} event */
const lineOf = ({ target }) => (target instanceof Element ? target.closest("li") : null);

/**
 * @param {HTMLElement} tree
 * @param {KeyboardEvent} event
 */
function steer(tree, event) {
  const line = lineOf(event);
  if (!line) return;
  const lines = visible("li", tree);
  const at = lines.indexOf(line);
  /** @type {Record<string, () => unknown>} */
  const moves = {
    ArrowDown: () => lines[at + 1]?.focus(),
    ArrowUp: () => lines[at - 1]?.focus(),
    Home: () => lines[0]?.focus(),
    End: () => lines.at(-1)?.focus(),
    ArrowRight: () => (line.ariaExpanded === "false" ? activate(line) : line.querySelector("li")?.focus()),
    ArrowLeft: () =>
      line.ariaExpanded === "true" ? activate(line) : line.parentElement?.closest("li")?.focus(),
    Enter: () => (line.firstElementChild?.querySelector("a") ?? line).click(),
  };
  const move = moves[event.key];
  if (move) event.preventDefault();
  move?.();
}

/**
 * @param {Map<string, Vertex>} graph
 * @param {string[]} roots
 */
function foldingTree(graph, roots) {
  const lines = branches(graph, roots, []);
  let tabStop = lines[0];
  tabStop?.setAttribute("tabindex", "0");
  /** @param {FocusEvent} event */
  const focusin = (event) => {
    tabStop?.setAttribute("tabindex", "-1");
    tabStop = lineOf(event) ?? tabStop;
    tabStop?.setAttribute("tabindex", "0");
  };
  /** @param {MouseEvent} event */
  const click = (event) => {
    const line = lineOf(event);
    if (line && event.target instanceof Element && !event.target.closest("a")) activate(line);
  };
  const tree = h("ul", { class: "tree", role: "tree", "aria-label": "Dependencies", focusin, click }, lines);
  tree.addEventListener("keydown", (event) => steer(tree, event));
  const rowsIfOpen = roots.reduce((sum, id) => sum + 1 + (graph.get(id)?.needs.length ?? 0), 0);
  if (rowsIfOpen <= ROWS_OPEN_AT_FIRST) lines.forEach(activate);
  return tree;
}

/**
 * @param {Vertex[]} vertices
 * @param {string[]} direct
 */
export function dependencyTree(vertices, direct) {
  const graph = new Map(vertices.map((vertex) => [vertex.id, vertex]));
  const roots = rootsOf(graph, direct);
  const place = h("div", {}, foldingTree(graph, roots));
  const summary = h("span", { class: "muted", role: "status" }, counted(graph.size, "package"));
  const find = () => {
    const text = search.value.trim().toLowerCase();
    const found = vertices
      .filter(({ purl }) => releaseName(purl).toLowerCase().includes(text))
      .map(({ id }) => id);
    fill(summary, counted(found.length, "package"));
    fill(
      place,
      found.length ? foldingTree(graph, text ? found : roots) : empty("No package has that in its name"),
    );
  };
  const search = input("find", {
    type: "search",
    "aria-label": "Find in the tree",
    placeholder: "Find in the tree",
    input: find,
  });
  return [h("div", { class: "filters" }, search, summary), place];
}
