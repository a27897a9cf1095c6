// What a package runs when it is installed, and what the script rules found in it.

import { h, pre } from "../base/dom.js";
import { badge, code, muted, row } from "./pieces.js";

/** @typedef {{ route: string, path?: string, text?: string }} Hook */
/** @typedef {{ rule: string, severity: string, reason: string, path?: string, line: number, excerpt: string }} Finding */

/** @param {string | null | undefined} severity */
export const severityBadge = (severity) =>
  badge(severity ?? "not rated", severity === "low" ? "plain" : severity === "moderate" ? "warn" : "bad");

/** @param {Hook} hook */
const hookView = ({ route, path, text }) =>
  h("div", { class: "excerpt" }, row(h("strong", {}, route), path && muted(code(path))), text && pre(text));

/** @param {Finding} finding */
const findingView = ({ rule, severity, reason, path, line, excerpt }) =>
  h(
    "div",
    { class: "excerpt finding" },
    row(
      severityBadge(severity),
      h("strong", {}, rule),
      muted(code(path ? `${path}:${line}` : `line ${line}`)),
    ),
    h("p", {}, reason),
    pre(excerpt),
  );

/**
 * @param {Hook[]} hooks
 * @param {Finding[]} findings
 */
export const installCode = (hooks, findings = []) => [hooks.map(hookView), findings.map(findingView)];
