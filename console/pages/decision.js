// Approving and denying. The form shows the very lines that it would grant, and what they would let in.

import { post } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { go, href } from "../base/route.js";
import { askThen } from "../parts/dialog.js";
import { announce, awaited, waiting } from "../parts/feedback.js";
import { actionForm, field, group, input, option, select, valuesOf } from "../parts/form.js";
import { reasonField, termField } from "../parts/orders.js";
import { card, muted, padded } from "../parts/pieces.js";
import { WAIVABLE_RULES } from "../parts/rules.js";
import { consequences } from "./review-facts.js";
import { isPending } from "./reviews.js";

/** @typedef {Record<string, string | undefined>} Values */

const QUEUE = href(["review"]);
/** Only the first rehearsal leaves this to the gate. */
const UNTICKED = { tree: "none" };

/**
 * As on the command line, the gravest rules are never lifted in passing.
 * @param {string} rule
 * @param {boolean} isTheItems
 */
function ruleOption(rule, isTheItems) {
  const checked = rule !== "malware" && (isTheItems || rule !== "script-risk");
  return option({ type: "checkbox", name: "rules", value: rule, checked, required: isTheItems }, rule);
}

/**
 * Rules that came to light after the refusal are offered too, unticked, so that one approval can do.
 * @param {HTMLElement} decision
 * @param {Api.ReviewCase} reviewed
 * @param {Api.ReviewFacts["causes"]} causes
 */
export function offerFurtherRules(decision, { rules }, causes) {
  for (const { rule, effect } of causes)
    if (effect !== "flags" && !rules.includes(rule) && WAIVABLE_RULES.includes(rule))
      decision
        .querySelector("fieldset")
        ?.append(option({ type: "checkbox", name: "rules", value: rule }, rule));
}

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
function scopeFields({ rule, cases }, { rules, profile, version }) {
  const versions = input("versions", {
    value: version,
    required: true,
    title: "A version, a range, or * for all",
  });
  const profiles = [...new Set(cases.map((one) => one.profile))];
  const pinned = { type: "checkbox", name: "tree", value: "pinned" };
  return [
    group(
      "Rules to lift",
      rules.map((one) => ruleOption(one, one === rule)),
    ),
    h(
      "div",
      { class: "trio" },
      field("Versions", versions),
      field(
        "Profile",
        select(
          "profile",
          profiles.map((name) => [name, name]),
          profile,
        ),
      ),
      termField(),
    ),
    rules.some((one) => one !== "not-allowlisted") &&
      option(pinned, "Also for the dependencies that it pins exactly"),
  ];
}

/**
 * @param {number} id
 * @param {Values} values
 * @returns {Promise<import("../base/api.js").Answer<Api.ReviewDecision>>}
 */
const approve = (id, { rules, ...values }, isRehearsal = false) =>
  post(["reviews", id, "approve"], { ...values, rules: rules?.split(","), dry_run: isRehearsal });

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
function askToDeny({ id, name }, { version }) {
  /** @type {(value: string, label: string, hint: string) => HTMLElement} */
  const reach = (value, label, hint) =>
    option({ type: "radio", name: "versions", value, checked: !value }, label, " ", muted(hint));
  const fields = [
    reasonField(),
    group(
      "Effect",
      reach("", "Dismiss the item.", "The rules go on as before."),
      version && reach(version, `Block ${version}`, "in every profile."),
      reach("*", "Block every version", "in every profile."),
    ),
  ];
  askThen({ title: `Deny ${name}`, fields, verb: "Deny", look: "danger", target: QUEUE }, async (values) =>
    announce(`Denied ${name}.`, await post(["reviews", id, "deny"], { ...values, block: !!values.versions })),
  );
}

/**
 * What the gate had to choose is filled in, so that the approval is the one that was shown.
 * @param {HTMLFormElement} form
 * @param {Api.ReviewDecision["entries"]} entries
 */
function adopt(form, entries) {
  const [versions, pinned] = ["versions", "tree"].map((name) => form.elements.namedItem(name));
  if (versions instanceof HTMLInputElement) versions.value ||= entries[0]?.range ?? "";
  if (pinned instanceof HTMLInputElement) pinned.checked = entries.some(({ tree }) => tree);
}

/**
 * @param {number} id
 * @param {HTMLFormElement} form
 * @param {Values} defaults
 */
function rehearsal(id, form, defaults) {
  /** @type {Values} */
  const values = { ...defaults, ...valuesOf(form), reason: undefined };
  if (!values.rules) return muted("Choose a rule to lift.");
  /** @param {{ body: Api.ReviewDecision }} answer */
  const show = ({ body: { entries, preview } }) => {
    if (place.isConnected) adopt(form, entries);
    return consequences(
      entries.map(({ entry }) => entry),
      preview,
    );
  };
  const place = awaited(() => approve(id, values, true), show, waiting("Working it out…"));
  return place;
}

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
export function decisionCard(review, reviewed) {
  const preview = h("div", { class: "preview", role: "status" });
  /** @param {Values} values */
  const finish = async (values) => {
    announce(
      `Approved ${review.name}. The next install obeys.`,
      await approve(review.id, { ...UNTICKED, ...values }),
    );
    go(QUEUE);
  };
  const deny = { type: "button", id: "deny", click: () => askToDeny(review, reviewed) };
  const form = actionForm(
    finish,
    [
      scopeFields(review, reviewed),
      group("What it would do", preview),
      reasonField({ id: "approval-reason" }),
    ],
    [isPending(reviewed) && h("button", deny, "Deny…"), h("button", { class: "primary" }, "Approve")],
  );
  form.addEventListener("change", ({ target }) => {
    if (target !== form.elements.namedItem("reason")) fill(preview, rehearsal(review.id, form, UNTICKED));
  });
  fill(preview, rehearsal(review.id, form, {}));
  return card("Decide", padded(form));
}
