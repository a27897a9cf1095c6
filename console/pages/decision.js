// Approving and denying. The form shows the very lines that it would grant, and what they would let in.

import { post } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { go, href } from "../base/route.js";
import { askThen } from "../parts/dialog.js";
import { announce, awaited, waiting } from "../parts/feedback.js";
import { actionForm, field, group, input, option, select, valuesOf } from "../parts/form.js";
import { reasonField, termField } from "../parts/orders.js";
import { card, muted, padded } from "../parts/pieces.js";
import { consequences } from "./review-facts.js";
import { isPending } from "./reviews.js";

/** @typedef {Record<string, string | undefined>} Values */

const QUEUE = href(["review"]);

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
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 * @param {HTMLInputElement} versions
 */
function scopeFields({ rule, cases }, { rules, profile, tree }, versions) {
  const profiles = [...new Set(cases.map((one) => one.profile))];
  const pinned = { type: "checkbox", name: "tree", value: "pinned", checked: !!tree && rules.length === 1 };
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
const approve = (id, { rules, tree = "none", ...values }, isRehearsal = false) =>
  post(["reviews", id, "approve"], { ...values, rules: rules?.split(","), tree, dry_run: isRehearsal });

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
 * @param {number} id
 * @param {Values} values
 * @param {HTMLInputElement} versions where the gate had to pick one, it is filled in, so that it cannot move
 */
function rehearsal(id, values, versions) {
  /** @param {{ body: Api.ReviewDecision }} answer */
  const show = ({ body: { entries, preview } }) => {
    versions.value ||= entries[0]?.range ?? "";
    return consequences(
      entries.map(({ entry }) => entry),
      preview,
    );
  };
  return values.rules
    ? awaited(() => approve(id, values, true), show, waiting("Working it out…"))
    : muted("Choose a rule to lift.");
}

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
export function decisionCard(review, reviewed) {
  const preview = h("div", { class: "preview", role: "status" });
  const versions = input("versions", {
    value: reviewed.version,
    required: true,
    title: "A version, a range, or * for all",
  });
  /** @param {Values} values */
  const finish = async (values) => {
    announce(`Approved ${review.name}. The next install obeys.`, await approve(review.id, values));
    go(QUEUE);
  };
  const deny = { type: "button", id: "deny", click: () => askToDeny(review, reviewed) };
  const form = actionForm(
    finish,
    [
      scopeFields(review, reviewed, versions),
      group("What it would do", preview),
      reasonField({ id: "approval-reason" }),
    ],
    [isPending(reviewed) && h("button", deny, "Deny…"), h("button", { class: "primary" }, "Approve")],
  );
  const rehearse = () =>
    fill(preview, rehearsal(review.id, { ...valuesOf(form), reason: undefined }, versions));
  form.addEventListener("change", ({ target }) => target !== form.elements.namedItem("reason") && rehearse());
  rehearse();
  return card("Decide", padded(form));
}
