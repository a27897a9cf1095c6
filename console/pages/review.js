// One item of the queue: why it was refused, who asked, what the gate knows, and the decision.

import { get, mayDecide } from "../base/api.js";
import { h, pre } from "../base/dom.js";
import { counted, number } from "../base/format.js";
import { href, hrefWith } from "../base/route.js";
import { awaited, waiting } from "../parts/feedback.js";
import {
  ago,
  badge,
  beside,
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
  row,
  sandboxLink,
  trail,
} from "../parts/pieces.js";
import { ruleBadge, ruleBadges, ruleMeaning } from "../parts/rules.js";
import { table } from "../parts/table.js";
import { decisionCard } from "./decision.js";
import { consequences, established } from "./review-facts.js";
import { reviewBadge } from "./reviews.js";

/** @type {[string, string]} */
const QUEUE = ["Review", href(["review"])];

/** @type {Record<Api.ReviewCase["outcome"], string>} */
const OUTCOMES = {
  refused: "Why it was refused",
  held: "Why it was held back",
  audited: "Why it would have been refused",
  requested: "Why it would be refused",
};

/** @param {Api.ReviewCase} reviewed */
const why = ({ outcome, cause, rules, path, eligible_at, state }) =>
  card(
    OUTCOMES[outcome],
    padded(
      h("p", { class: "cause" }, cause),
      path && path.length > 1 && row(muted("Dependency path"), trail(path)),
      state === "waiting" &&
        eligible_at &&
        marked("plain", "It only needs to age, and resolves by itself ", ago(eligible_at), "."),
    ),
    ruleBadges(rules),
  );

/** @param {Api.Review["requests"]} requests */
function notes(requests) {
  /** @param {Api.Review["requests"][number]} request */
  const note = ({ sandbox, time, untrusted_note }) =>
    h(
      "div",
      { class: "excerpt" },
      muted("From ", sandboxLink(sandbox), ", ", ago(time)),
      untrusted_note ? pre(untrusted_note) : muted("No note."),
    );
  const warning = muted("Code in a sandbox wrote this. The gate has checked none of it.");
  const shown = card(
    "What sandboxes say",
    padded(requests.map(note)),
    row(warning, badge("untrusted", "warn")),
  );
  shown.classList.add("untrusted");
  return requests.length > 0 && shown;
}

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

/**
 * @param {Api.Review} review
 * @param {import("../base/route.js").Route["query"]} query
 */
function report(review, query) {
  const { id, cases, ecosystem, name, rule, state } = review;
  const shown =
    cases.find((one) => one.version === query.version && one.profile === query.profile) ?? cases[0];
  const title = heading(packageLabel(ecosystem, name, shown?.version), {
    parent: QUEUE,
    about: row(reviewBadge(shown?.state ?? state), ruleBadge(rule), ruleMeaning(rule)),
    actions: h("a", { class: "button", href: lookUp(review.package) }, "Who received it"),
  });
  if (!shown) return title;
  /** @type {Promise<Api.ReviewFacts>} */
  const facts = get(["reviews", id, "facts"], { version: shown.version, profile: shown.profile });
  return [
    title,
    review.decisions.map(decided),
    beside(
      [
        why(shown),
        awaited(() => facts, established, waiting("Looking into the package…")),
        notes(review.requests),
        casesCard(cases, shown),
        sandboxesCard(review),
      ],
      mayDecide()
        ? decisionCard(review, shown)
        : card(
            "What an approval would do",
            padded(
              awaited(
                () => facts,
                ({ proposal, preview }) => consequences(proposal, preview),
              ),
              muted("Only a curator or an admin can decide."),
            ),
          ),
    ),
  ];
}

/** @param {import("../base/route.js").Route} route */
export const reviewPage = ({ path: [, id = ""], query }) =>
  awaited(
    () => get(["reviews", id]),
    (review) => report(review, query),
  );
