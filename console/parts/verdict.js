// The members that checks, log entries and trees have in common.

import { h } from "../base/dom.js";
import { badge, dated, link, lookUp, marked, packageName, row, trail } from "./pieces.js";
import { ruleBadges, ruleMeaning } from "./rules.js";

/** @typedef {import("../base/dom.js").Content} Content */

/** @type {Record<string, string>} */
const NEXT_STEPS = {
  "use-other": "Use another version or package",
  wait: "Wait",
  "request-review": "Ask for a review",
  stop: "Stop",
};

/** @param {string | undefined} state */
export const provenanceMark = (state) =>
  state && marked(state === "verified" ? "good" : state === "invalid" ? "bad" : "plain", state);

/** @param {string[] | undefined} ids */
const advisoryLinks = (ids) => !!ids?.length && row(ids.map((id) => link(lookUp(id), id)));

/**
 * What did not stop a package, but is worth a look.
 * @param {{ flags?: string[], would_refuse?: string[], install_code?: unknown[] }} item
 */
export const warnings = ({ flags = [], would_refuse = [], install_code = [] }) => [
  ...would_refuse.map((rule) => badge(`would refuse: ${rule}`, "bad")),
  install_code.length > 0 && !flags.includes("stripped") && badge("runs code", "warn"),
  ...flags
    .filter((flag) => flag !== "install-script" || !install_code.length)
    .map((flag) => h("span", { class: "label", title: ruleMeaning(flag) }, flag)),
];

/**
 * @param {Omit<Api.CheckVerdict, "verdict">} refusal
 * @returns {[string, Content][]}
 */
export const refusalFacts = (refusal) => [
  ["Rules", ruleBadges(refusal.rules)],
  ["Path", refusal.path && trail(refusal.path)],
  ["Advisories", advisoryLinks(refusal.advisories)],
  ["Fixes", refusal.fixes],
  ["Next step", refusal.action && NEXT_STEPS[refusal.action]],
  ["Suggestion", refusal.suggestion && packageName(refusal.suggestion)],
  ["Of age", dated(refusal.eligible_at)],
];
