// Where the console is: #/section/…?query. All that chooses a view is in there, so it can be linked.

import { percentDecoded } from "./format.js";

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */
/** @typedef {{ path: string[], query: Record<string, string | undefined> }} Route */

/**
 * Empty values are left out.
 * @param {Query} query
 */
export function queryText(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** @param {(string | number)[]} path */
export const pathText = (path) => path.map(encodeURIComponent).join("/");

/** @returns {Route} */
export function here() {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(percentDecoded),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

/**
 * The only maker of link targets: whatever goes in, the link stays inside the console.
 * @param {(string | number)[]} path
 * @param {Query} query
 */
export const href = (path, query = {}) => `#/${pathText(path)}${queryText(query)}`;

/**
 * This page, with some of its query changed.
 * @param {Query} changes
 */
export const hrefWith = (changes) => href(here().path, { ...here().query, ...changes });

/**
 * Going to where one is shows the page anew.
 * @param {string} target
 */
export function go(target) {
  if (target === location.hash) dispatchEvent(new HashChangeEvent("hashchange", { newURL: location.href }));
  else location.hash = target;
}
