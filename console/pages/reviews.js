// The review queue: refusals, grouped by package and rule.

import { get } from "../base/api.js";
import { counted, number } from "../base/format.js";
import { href } from "../base/route.js";
import { awaited } from "../parts/feedback.js";
import { choiceFilter, choicesOf, filters, isFiltered, textFilter } from "../parts/form.js";
import {
  ago,
  badge,
  clipped,
  empty,
  heading,
  link,
  packageLabel,
  panel,
  row,
  tabs,
} from "../parts/pieces.js";
import { RULE_IDS, ruleBadge } from "../parts/rules.js";
import { listing } from "../parts/table.js";

/** @type {Record<Api.ReviewState, [string, import("../parts/pieces.js").Tone]>} */
const STATES = {
  open: ["open", "warn"],
  waiting: ["ageing", "plain"],
  audited: ["delivered in audit mode", "warn"],
  approved: ["approved", "good"],
  denied: ["denied", "bad"],
  aged: ["came of age", "good"],
  cleared: ["cleared by the policy", "good"],
  barred: ["barred by a denial", "bad"],
};

/** @param {{ state: Api.ReviewState }} reviewed */
export const isPending = ({ state }) => state === "open" || state === "waiting" || state === "audited";

/** @param {Api.ReviewState} state */
export const reviewBadge = (state) => badge(...STATES[state]);

/** @type {import("../parts/table.js").Column<Api.ReviewMembers>[]} */
const COLUMNS = [
  [
    "Package",
    (item) =>
      row(
        link(href(["review", item.id]), packageLabel(item.ecosystem, item.name)),
        item.request_count > 0 && badge(counted(item.request_count, "request")),
      ),
    "wide",
  ],
  ["Versions", ({ versions }) => clipped(versions.join(", ")), "minor"],
  ["Rule", ({ rule }) => ruleBadge(rule), "tight"],
  ["Profiles", ({ profiles }) => clipped(profiles.join(", ")), "minor"],
  ["Times", ({ count }) => number(count), "figure minor"],
  ["Sandboxes", ({ sandbox_count }) => number(sandbox_count), "figure minor"],
  ["Last seen", ({ last_seen }) => ago(last_seen), "tight minor"],
];

/** @type {{ state: string, name: string, ifNone: [string, string], last?: (typeof COLUMNS)[number] }[]} */
const VIEWS = [
  {
    state: "open",
    name: "To decide",
    ifNone: [
      "Nothing needs a decision",
      "When a sandbox is refused a package, or asks for a review, it will be here.",
    ],
  },
  {
    state: "waiting",
    name: "Ageing",
    ifNone: [
      "Nothing is waiting to age",
      "A release that is only too young waits here, and resolves by itself.",
    ],
    last: ["Resolves", ({ eligible_at }) => ago(eligible_at), "tight"],
  },
  {
    state: "audited",
    name: "Audit mode",
    ifNone: [
      "Nothing was let through",
      "What a profile in audit mode delivers, but would have refused, is listed here.",
    ],
  },
  {
    state: "all",
    name: "All",
    ifNone: [
      "The queue has never had an item",
      "Items stay here after they are settled, with who decided and why.",
    ],
    last: ["State", ({ state }) => reviewBadge(state), "tight"],
  },
];

/** @param {import("../base/route.js").Route} route */
export function reviewsPage({ path: [, state = "open"], query: { search, ecosystem, rule, sandbox } }) {
  const view = VIEWS.find((known) => known.state === state);
  const [title, advice] =
    isFiltered() || !view ? ["No item matches", "An item must pass every filter."] : view.ifNone;
  /** @param {Record<string, number>} counts */
  const views = (counts) =>
    tabs(
      "States",
      VIEWS.map(({ state, name }) => [name, href(["review", state]), state === view?.state, counts[state]]),
    );
  return [
    heading("Review", { about: "Refusals, grouped by package and rule. The next install obeys a decision." }),
    awaited(() => get("reviews/counts"), views, views({})),
    panel(
      filters([
        textFilter("search", "Search packages"),
        textFilter("sandbox", "Sandbox"),
        choiceFilter("ecosystem", "Ecosystem", choicesOf("Any ecosystem", ["npm", "pypi"])),
        choiceFilter("rule", "Rule", choicesOf("Any rule", RULE_IDS)),
      ]),
      listing(
        {
          caption: "Review items",
          columns: view?.last ? [...COLUMNS, view.last] : COLUMNS,
          ifNone: empty(title, advice),
        },
        "reviews",
        { state, search, ecosystem, rule, sandbox },
      ),
    ),
  ];
}
