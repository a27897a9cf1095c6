// The small pieces that pages are made of.

import { mayRead } from "../base/api.js";
import { h } from "../base/dom.js";
import { number, parsePurl, relative, stamp } from "../base/format.js";
import { href } from "../base/route.js";
import { icon } from "./icons.js";

/** @typedef {import("../base/dom.js").Content} Content */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @param {Content[]} content */
export const muted = (...content) => h("span", { class: "muted" }, ...content);

/** @param {Content[]} content */
export const code = (...content) => h("code", {}, ...content);

/** @param {Content[]} content */
export const row = (...content) => h("span", { class: "row" }, ...content);

/** @param {Content[]} content */
export const stack = (...content) => h("div", { class: "stack" }, ...content);

/** @param {Content[]} content */
export const padded = (...content) => h("div", { class: "stack padded" }, ...content);

/**
 * One line, cut if it is long. Its whole text is in its title.
 * @param {string | null | undefined} text
 */
export const clipped = (text) => h("span", { class: "clipped", title: text }, text);

/**
 * @param {string} target from `href`
 * @param {Content[]} content
 */
export const link = (target, ...content) => h("a", { href: target }, ...content);

/**
 * @param {Content} text
 * @param {Tone} tone
 */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {Tone} tone
 * @param {Content[]} content
 */
export const marked = (tone, ...content) =>
  h("span", { class: `marked ${tone}` }, icon(tone), h("span", {}, ...content));

/**
 * @param {Tone} tone
 * @param {Content[]} content
 */
export const notice = (tone, ...content) =>
  h("div", { class: `notice ${tone}` }, icon(tone), h("div", {}, ...content));

/**
 * @param {string} title
 * @param {Content} [advice]
 */
export const empty = (title, advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), advice && h("p", {}, advice));

/**
 * @param {Content} title
 * @param {{ about?: Content, actions?: Content, parent?: [string, string] }} more
 */
export const heading = (title, { about, actions, parent } = {}) =>
  h(
    "header",
    { class: "heading" },
    h(
      "div",
      {},
      parent && h("a", { class: "parent", href: parent[1] }, parent[0]),
      h("h1", { tabindex: -1 }, title),
      about && h("div", { class: "about" }, about),
    ),
    actions && row(actions),
  );

/**
 * @param {string} title
 * @param {Content} content
 * @param {Content} [aside]
 */
export const card = (title, content, aside) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), aside), content);

/** @param {Content[]} content */
export const panel = (...content) => h("div", { class: "card" }, ...content);

/**
 * @param {Content} main
 * @param {Content} side
 */
export const beside = (main, side) => h("div", { class: "beside" }, stack(main), stack(side));

/**
 * Terms and their values. One without a value is left out.
 * @param {[string, Content][]} pairs
 */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.map(([term, value]) => (value || value === 0 ? [h("dt", {}, term), h("dd", {}, value)] : null)),
  );

/**
 * Links of which one is the current view.
 * @param {string} label
 * @param {[name: string, target: string, isCurrent: boolean, count?: number][]} views
 */
export const tabs = (label, views, look = "tabs") =>
  h(
    "nav",
    { class: look, "aria-label": label },
    views.map(([name, target, isCurrent, count]) =>
      h(
        "a",
        { href: target, id: `tab-${name.replaceAll(" ", "-")}`, "aria-current": isCurrent && "true" },
        name,
        !!count && [" ", badge(number(count))],
      ),
    ),
  );

/** @param {string | null | undefined} time */
export const ago = (time) =>
  time && h("time", { datetime: time, title: `${stamp(time)} UTC` }, relative(time));

/** @param {string | null | undefined} time */
export const moment = (time) => time && h("time", { datetime: time, title: relative(time) }, stamp(time));

/** @param {string | null | undefined} time */
export const dated = (time) =>
  time && row(h("time", { datetime: time }, `${stamp(time)} UTC`), muted(relative(time)));

/**
 * @param {string} ecosystem
 * @param {string} name
 * @param {string} [version] or a range
 */
export const packageLabel = (ecosystem, name, version) =>
  h(
    "span",
    { class: "package" },
    ecosystem && [h("span", { class: "ecosystem" }, ecosystem), " "],
    h("bdi", {}, name),
    version && [" ", h("bdi", { class: "version" }, version)],
  );

/** @param {string} purl */
export function packageName(purl) {
  const { ecosystem, name, version } = parsePurl(purl);
  return packageLabel(ecosystem, name, version);
}

/** @param {string} subject a purl, a SPEC or the id of an advisory */
export const lookUp = (subject) => href(["packages"], { package: subject });

/** @param {string} purl */
export const packageLink = (purl) => (mayRead() ? link(lookUp(purl), packageName(purl)) : packageName(purl));

/** @param {string} id */
export const sandboxLink = (id) => link(href(["sandboxes", id]), id);

/** @param {number} index */
export const entryLink = (index) => (mayRead() ? link(href(["log", index]), `#${index}`) : `#${index}`);

/** @param {Record<string, unknown>} pairs */
export const labels = (pairs) =>
  Object.keys(pairs).length > 0 &&
  row(Object.entries(pairs).map(([key, value]) => h("span", { class: "label" }, clipped(`${key}=${value}`))));

/**
 * A dependency path.
 * @param {string[]} steps
 */
export const trail = (steps) =>
  h(
    "ol",
    { class: "trail" },
    steps.map((step) => h("li", {}, code(step))),
  );

/**
 * One line of an allowlist, or of code.
 * @param {string} line
 */
export const quoted = (line) => h("div", { class: "quoted" }, code(line));
