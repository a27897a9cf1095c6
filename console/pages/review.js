// One item of the queue: why it was refused, who asked, what the gate knows, and the decision.

import { get, mayDecide } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { counted, number } from "../base/format.js";
import { href, hrefWith } from "../base/route.js";
import { awaited, waiting } from "../parts/feedback.js";
import {
  ago,
  card,
  clipped,
  entryLink,
  heading,
  link,
  lookUp,
  marked,
  muted,
  notice,
  packageLabel,
  padded,
  panel,
  row,
  sandboxLink,
  stack,
  trail,
} from "../parts/pieces.js";
import { ruleBadge, ruleMeaning } from "../parts/rules.js";
import { table } from "../parts/table.js";
import { untrustedNotes } from "../parts/untrusted.js";
import { decisionCard, offerFurtherRules } from "./decision.js";
import { causes, consequences, established } from "./review-facts.js";
import { isPending, reviewBadge } from "./reviews.js";

/** @type {[string, string]} */
const QUEUE = ["Review", href(["review"])];

/** @type {Record<Api.ReviewCase["outcome"], string>} */
const OUTCOMES = {
  refused: "Why it was refused",
  held: "Why it was held back",
  audited: "Why it would have been refused",
  requested: "Why it would be refused",
};

/**
 * @param {Api.ReviewCase} reviewed
 * @param {HTMLElement} reasons
 */
const why = ({ outcome, path, eligible_at, state }, reasons) =>
  card(
    OUTCOMES[outcome],
    padded(
      reasons,
      state === "waiting" && eligible_at && marked("plain", "It resolves by itself ", ago(eligible_at), "."),
    ),
    path && path.length > 1 && trail(path),
  );

/**
 * @param {Api.ReviewCase[]} cases
 * @param {Api.ReviewCase} shown
 */
const casesCard = (cases, shown) =>
  cases.length > 1 &&
  card(
    "Versions and profiles",
    table(
      "Cases",
      [
        [
          "Version",
          (one) =>
            one === shown
              ? h("strong", {}, one.version ?? "any")
              : link(hrefWith({ version: one.version, profile: one.profile }), one.version ?? "any"),
        ],
        ["Profile", ({ profile }) => clipped(profile)],
        ["State", ({ state }) => reviewBadge(state), "tight"],
        ["Times", ({ count }) => number(count), "figure"],
        ["Last seen", ({ last_seen }) => ago(last_seen), "tight"],
      ],
      cases,
    ),
  );

/** @param {Api.Review} review */
const sandboxesCard = ({ sandboxes, sandbox_count }) =>
  card(
    "Who wanted it",
    table(
      "Sandboxes",
      [
        ["Sandbox", ({ id }) => sandboxLink(id), "wide"],
        ["Owner", ({ owner }) => clipped(owner)],
        ["Times", ({ count }) => number(count), "figure"],
        ["Last seen", ({ last_seen }) => ago(last_seen), "tight"],
      ],
      sandboxes,
    ),
    muted(
      sandboxes.length < sandbox_count && `${sandboxes.length} of `,
      counted(sandbox_count, "sandbox", "sandboxes"),
    ),
  );

/** @param {Api.Review["decisions"][number]} decision */
const decided = ({ decision, by, time, range, profile, reason, index }) =>
  notice(
    decision === "approved" ? "good" : "bad",
    h(
      "p",
      {},
      h("strong", {}, decision === "approved" ? "Approved" : "Denied"),
      ` for ${range ?? "every version"} in ${profile ?? "every profile"}: `,
      h("bdi", {}, reason),
    ),
    muted(by && `${by}, `, ago(time), ", entry ", entryLink(index)),
  );

/** @param {Api.ReviewCase} reviewed */
const isUndecided = (reviewed) => isPending(reviewed) || reviewed.state === "denied";

/** @param {string} name */
const settledCard = (name) =>
  card(
    "Settled",
    padded(
      h(
        "p",
        {},
        "There is nothing left to decide here. Grants and denials are taken back under ",
        link(href(["allowlists"], { search: name }), "Allowlists"),
        ".",
      ),
    ),
  );

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} shown
 * @param {HTMLElement} proposal
 */
function sideCard(review, shown, proposal) {
  if (!isUndecided(shown)) return settledCard(review.name);
  return mayDecide()
    ? decisionCard(review, shown)
    : card("What an approval would do", padded(proposal, muted("Only a curator or an admin can decide.")));
}

/**
 * @param {Api.Review} review
 * @param {Api.ReviewCase} shown
 */
function dossier(review, shown) {
  const logged = { rule: review.rule, cause: shown.cause };
  const reasons = h("div", {}, causes(logged));
  const proposal = h("div", {});
  const decision = sideCard(review, shown, proposal);
  const ask = () => get(["reviews", review.id, "facts"], { version: shown.version, profile: shown.profile });
  /** @param {Api.ReviewFacts} known */
  const show = (known) => {
    fill(reasons, causes(logged, known.causes));
    fill(proposal, consequences(known.proposal, known.preview));
    offerFurtherRules(decision, shown, known.causes);
    return established(known);
  };
  return h(
    "div",
    { class: "beside dossier" },
    stack(
      why(shown, reasons),
      awaited(ask, show, panel(waiting("Looking into the package…"))),
      casesCard(review.cases, shown),
      sandboxesCard(review),
    ),
    stack(decision, review.requests.length > 0 && untrustedNotes(review.requests)),
  );
}

/**
 * @param {Api.Review} review
 * @param {import("../base/route.js").Route["query"]} query
 */
function report(review, { version, profile }) {
  const { cases, ecosystem, name, rule } = review;
  const shown = cases.find((one) => one.version === version && one.profile === profile) ?? cases[0];
  return [
    heading(packageLabel(ecosystem, name, shown?.version), {
      parent: QUEUE,
      about: row(reviewBadge((shown ?? review).state), ruleBadge(rule), ruleMeaning(rule)),
      actions: h("a", { class: "button", href: lookUp(review.package) }, "Who received it"),
    }),
    review.decisions.map(decided),
    shown && dossier(review, shown),
  ];
}

/** @param {import("../base/route.js").Route} route */
export const reviewPage = ({ path: [, id = ""], query }) =>
  awaited(
    () => get(["reviews", id]),
    (review) => report(review, query),
  );
