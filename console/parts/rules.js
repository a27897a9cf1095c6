// The gate's rules and flags, in words for someone who has not read the manual.

import { h } from "../base/dom.js";
import { row } from "./pieces.js";

/** @typedef {import("./pieces.js").Tone} Tone */

/** In the order of a verdict. Bad is a sign of attack, warn takes a decision, plain passes or is policy.
 * @type {[id: string, tone: Tone, meaning: string][]} */
const RULES = [
  ["read-only", "bad", "The request would publish, upload or log in."],
  ["quota", "plain", "The sandbox has used up one of its quotas."],
  ["deny-list", "bad", "A denial covers it, or a package that it bundles."],
  ["not-allowlisted", "warn", "The profile does not admit this name or version."],
  ["not-found", "plain", "The upstream has no such name or file."],
  ["malware", "bad", "An advisory says that this release is malicious."],
  ["integrity", "bad", "The file does not match its listed hash, or has changed."],
  ["archive", "bad", "Installers would read the archive differently, or it is over a limit."],
  ["phantom", "bad", "The name did not exist when a sandbox first asked for it, and was registered since."],
  ["lookalike", "bad", "The name imitates a popular or allowed one."],
  ["package-age", "warn", "The package’s first release is too recent."],
  ["obscure", "warn", "The name is not popular, and not known to be a year old."],
  ["script-risk", "bad", "A script rule rates its install-time code as risky."],
  ["provenance", "bad", "Its attestation is invalid, from another repository, or missing where required."],
  ["url-dependency", "warn", "It depends on git, a URL or a file, which would be fetched around the gate."],
  ["vulnerability", "warn", "An advisory at or above the profile’s severity affects it."],
  ["license", "warn", "It cannot be had without a denied licence."],
  ["install-script", "warn", "It runs code when it is installed."],
  ["provenance-downgrade", "warn", "It lacks the attestation of earlier releases, or has another source."],
  ["new-install-script", "warn", "It has install-time code that earlier releases lacked."],
  ["freeze", "plain", "It was published during a freeze."],
  ["version-age", "plain", "The release is younger than the profile’s minimum age."],
  ["unknown-age", "warn", "The upstream gives no date for it."],
  ["dependency", "warn", "A package that it requires is refused."],
];

/** @param {string} id */
const find = (id) => RULES.find(([known]) => known === id);

/** @param {string} id */
export const ruleMeaning = (id) => find(id)?.[2];

export const RULE_IDS = RULES.map(([id]) => id);

const NEVER_WAIVED = ["read-only", "quota", "deny-list", "not-allowlisted", "not-found", "integrity"];
export const WAIVABLE_RULES = RULE_IDS.filter((id) => !NEVER_WAIVED.includes(id));

/** @param {string} id */
export const ruleBadge = (id) =>
  h("span", { class: `badge ${find(id)?.[1] ?? "plain"}`, title: ruleMeaning(id) }, id);

/** @param {string[] | undefined} ids */
export const ruleBadges = (ids) => !!ids?.length && row(ids.map(ruleBadge));
