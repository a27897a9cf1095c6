// Approving and denying. The form shows the very lines that it would grant, and what they would let in.

import { post } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { go, href } from "../base/route.js";
import { askThen } from "../parts/dialog.js";
import { awaited, toast } from "../parts/feedback.js";
import { actionForm, field, group, input, option, valuesOf } from "../parts/form.js";
import { profileInput, reasonField, termField } from "../parts/orders.js";
import { card, padded } from "../parts/pieces.js";
import { consequences } from "./review-facts.js";

/** @typedef {Record<string, string | undefined>} Values */

const QUEUE = href(["review"]);

/** @param {Api.ReviewCase} reviewed */
const versionsField = ({ version }) =>
  field("Versions", input("versions", { value: version ?? "*", required: true }), "A range, or * for all");

/** @param {Api.ReviewCase} reviewed */
const approvalFields = (reviewed) => [
  group(
    "Rules to lift",
    reviewed.rules.map((rule) =>
      option({ type: "checkbox", name: "rules", value: rule, checked: true }, rule),
    ),
  ),
  h(
    "div",
    { class: "trio" },
    versionsField(reviewed),
    field("Profile", profileInput({ value: reviewed.profile, required: true })),
    termField(),
  ),
  option(
    { type: "checkbox", name: "tree", value: "pinned", checked: !!reviewed.tree },
    "Also for dependencies that it pins exactly",
  ),
];

/**
 * @param {number} id
 * @param {Values} values
 * @param {{ dry_run?: boolean }} [how]
 * @returns {Promise<Api.ReviewDecision>}
 */
const approve = (id, { rules, tree = "none", ...values }, how) =>
  post(["reviews", id, "approve"], { ...values, rules: rules?.split(",") ?? [""], tree, ...how });

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
function askToDeny({ id, name }, reviewed) {
  const fields = [
    h("p", {}, "It stays refused, and leaves the queue."),
    reasonField(),
    option(
      { type: "checkbox", name: "block" },
      "Also block this version in every profile, whatever the rules say later",
    ),
  ];
  askThen(
    { title: `Deny ${name}`, fields, verb: "Deny", look: "danger", target: QUEUE },
    async ({ reason, block }) => {
      await post(["reviews", id, "deny"], {
        reason,
        versions: reviewed.version,
        profile: reviewed.profile,
        block: !!block,
      });
      return `Denied ${name}.`;
    },
  );
}

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} reviewed
 */
export function decisionCard(review, reviewed) {
  const preview = h("div", { class: "preview", role: "status" });
  /** @param {Values} values */
  const finish = async (values) => {
    await approve(review.id, values);
    toast(`Approved ${review.name}. The next install obeys.`);
    go(QUEUE);
  };
  const form = actionForm(
    finish,
    [approvalFields(reviewed), group("What it would do", preview), reasonField({ id: "approval-reason" })],
    [
      h("button", { type: "button", id: "deny", click: () => askToDeny(review, reviewed) }, "Deny…"),
      h("button", { class: "primary" }, "Approve"),
    ],
  );
  const rehearse = () => {
    const { reason: _, ...values } = valuesOf(form);
    /** @param {Api.ReviewDecision} result */
    const show = ({ entries, preview }) =>
      consequences(
        entries.map(({ entry }) => entry),
        preview,
      );
    fill(
      preview,
      awaited(() => approve(review.id, values, { dry_run: true }), show),
    );
  };
  form.addEventListener("change", ({ target }) => target !== form.elements.namedItem("reason") && rehearse());
  rehearse();
  return card("Decide", padded(form));
}
