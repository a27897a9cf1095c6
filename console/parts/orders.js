// Grants and denials: the questions that are asked before one is given or taken back.

import { get, post, remove } from "../base/api.js";
import { h } from "../base/dom.js";
import { here } from "../base/route.js";
import { askThen } from "./dialog.js";
import { announce } from "./feedback.js";
import { choicesOf, field, input, select } from "./form.js";
import { quoted } from "./pieces.js";
import { WAIVABLE_RULES } from "./rules.js";

/** @typedef {import("../base/dom.js").Attributes} Attributes */

/** @type {import("./form.js").Choices} */
const TERMS = [
  ["1d", "1 day"],
  ["7d", "7 days"],
  ["30d", "30 days"],
  ["90d", "90 days"],
  ["365d", "1 year"],
  ["", "Until revoked"],
];

const CHANGES = {
  added: "In force",
  updated: "Replaced",
  unchanged: "Already in force",
  removed: "Taken back",
};

export const termField = () => field("Holds for", select("until", TERMS, "30d"));

/** @param {Attributes} [more] */
export const reasonField = (more) =>
  field(
    "Reason",
    input("reason", { required: true, ...more }),
    "It goes into the log, with your token’s name.",
  );

/**
 * Any name may be typed, since the log knows only the profiles that a gate has loaded.
 * @param {Attributes} [more]
 */
function profileInput(more) {
  const known = h("datalist", { id: "profiles" });
  const suggest = async () => {
    /** @type {Api.PolicyGenerations} */
    const generations = await get("policies").catch(() => []);
    known.replaceChildren(
      ...generations.flatMap(({ latest, profile }) => (latest ? h("option", {}, profile) : [])),
    );
  };
  return [
    input("profile", { list: known.id, placeholder: "The gate’s profile", focus: suggest, ...more }),
    known,
  ];
}

export const profileFilter = () =>
  profileInput({ "aria-label": "Profile", placeholder: "Profile", value: here().query.profile });

/** @param {string} [value] */
const specField = (value) =>
  field(
    "Package",
    input("package", { required: true, value, placeholder: "npm:express@^5" }),
    "npm:NAME@RANGE, pypi:REQUIREMENT, a purl, or a whole allowlist line. No range means every version.",
  );

/** @param {import("../base/api.js").Answer<Api.EntryChanges>} answer */
function announceChanges(answer) {
  const lines = answer.body.map(({ change, entry }) => `${CHANGES[change]}: ${entry}`);
  announce(lines.join("; "), answer);
}

/** @param {{ entry?: string, profile?: string }} [draft] */
export function askToGrant({ entry, profile } = {}) {
  const effects = choicesOf("Allow it", WAIVABLE_RULES).map(
    ([rule, label]) => /** @type {[string, string]} */ ([rule, rule ? `Waive ${rule}` : label]),
  );
  const fields = [
    specField(entry),
    !entry &&
      field("Effect", select("rule", effects), "To allow admits a name. Only a waiver lifts another rule."),
    h("div", { class: "pair" }, field("Profile", profileInput({ value: profile })), termField()),
    reasonField(),
  ];
  askThen({ title: "Add a grant", fields, verb: "Grant" }, ({ package: spec, rule, ...notes }) =>
    post("grants", { entries: [spec], rules: rule && [rule], ...notes }).then(announceChanges),
  );
}

/** @param {string} [spec] */
export function askToDeny(spec) {
  const warning = h(
    "p",
    {},
    "A denial holds at once in every profile, for cached files too, and wins over any grant.",
  );
  const fields = [warning, specField(spec), reasonField()];
  askThen({ title: "Deny a package", fields, verb: "Deny", look: "danger" }, ({ package: entry, reason }) =>
    post("denials", { packages: [entry], reason }).then(announceChanges),
  );
}

/**
 * @param {Api.EntryMembers} order
 * @param {string | undefined} reason
 */
function takeBack({ verb, order = 0, entry, ecosystem }, reason) {
  if (verb === "deny") return post("denials/lift", { packages: [entry], reason });
  if (verb === "freeze") return post("freezes/lift", { ecosystems: [ecosystem], reason });
  return remove(["grants", order], { reason });
}

/** @param {Api.EntryMembers} order */
export function takeBackButton(order) {
  const verb = order.verb === "allow" || order.verb === "waive" ? "Revoke" : "Lift";
  const ask = () => {
    const fields = [quoted(order.entry), h("p", {}, "The next request obeys."), reasonField()];
    askThen({ title: `${verb} this entry`, fields, verb, look: "danger" }, ({ reason }) =>
      takeBack(order, reason).then(announceChanges),
    );
  };
  return h("button", { "aria-label": `${verb} ${order.name}`, click: ask }, verb);
}
