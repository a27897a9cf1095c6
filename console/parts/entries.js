// Log entries as rows: of the whole log, and of one sandbox's timeline.

import { h } from "../base/dom.js";
import { bytes, counted, releaseName, specOf, stamp } from "../base/format.js";
import { here } from "../base/route.js";
import { choiceFilter, choicesOf, dateFilter, filters, textFilter } from "./form.js";
import { badge, code, empty, entryLink, moment, muted, packageName, row, sandboxLink } from "./pieces.js";
import { RULE_IDS, ruleBadge, ruleBadges } from "./rules.js";
import { listing } from "./table.js";
import { warnings } from "./verdict.js";

/** @typedef {import("../base/dom.js").Content} Content */
/** @typedef {(entry: Api.LogEntry) => Content} Telling */

/** @type {Telling} */
const subject = (entry) => (entry.package ? packageName(entry.package) : entry.host);

/** @type {Telling} */
const leadingRule = ({ rule }) => rule && ruleBadge(rule);

/** @type {Telling} */
const author = ({ by }) => by && muted(`by ${by}`);

/** @type {Telling} */
const order = (entry) => [code(entry.line), entry.profile && muted(`in ${entry.profile}`), author(entry)];

/** @type {Telling} */
const terms = ({ owner, profile, expires_at = "" }) =>
  [`Until ${stamp(expires_at)}`, owner && `for ${owner}`, profile && `under ${profile}`]
    .filter(Boolean)
    .join(", ");

/** @type {Telling} */
const token = (entry) => [
  `Token ${entry.token_id}, ${entry.role}`,
  entry.name && code(entry.name),
  author(entry),
];

/** A kind that is not here is still listed, and its own page shows all its members.
 * @type {Record<string, { tell: Telling, tone?: import("./pieces.js").Tone }>} */
const SANDBOX_KINDS = {
  open: { tell: terms },
  update: { tell: terms },
  deliver: {
    tone: "good",
    tell: (entry) => [subject(entry), muted(`· ${bytes(entry.size ?? 0)}`), warnings(entry)],
  },
  refuse: {
    tone: "bad",
    tell: (entry) => [
      subject(entry),
      ruleBadges(entry.rules),
      entry.path && muted(`because of ${entry.path.at(-1)}`),
    ],
  },
  hold: {
    tone: "warn",
    tell: (entry) => [
      subject(entry),
      leadingRule(entry),
      entry.offered && muted(`offered ${releaseName(entry.offered)}`),
    ],
  },
  request: {
    tone: "warn",
    tell: (entry) => [subject(entry), leadingRule(entry), muted("asks for a review")],
  },
  sbom: { tell: ({ components = 0 }) => `Sealed with ${counted(components, "component")}` },
  close: {
    tell: ({ reason, count = 0 }) =>
      `${reason === "expired" ? "Expired" : "Closed"} after ${counted(count, "entry", "entries")}`,
  },
};

/** @type {typeof SANDBOX_KINDS} */
const KINDS = {
  ...SANDBOX_KINDS,
  review: {
    tell: (entry) => [subject(entry), muted(entry.range), leadingRule(entry), entry.decision, author(entry)],
  },
  escalate: {
    tone: "warn",
    tell: (entry) => [subject(entry), leadingRule(entry), muted("now needs a person")],
  },
  grant: { tone: "good", tell: order },
  deny: { tone: "bad", tell: order },
  freeze: { tone: "warn", tell: order },
  lift: { tell: order },
  alert: {
    tone: "bad",
    tell: (entry) => [
      subject(entry),
      `${entry.advisory}: ${counted(entry.count ?? 0, "sandbox", "sandboxes")} had received it`,
    ],
  },
  policy: { tell: ({ profile, policy }) => [`Profile ${profile}`, muted(code(policy?.slice(0, 12)))] },
  advisories: {
    tell: ({ added, updated, withdrawn }) => `${added} added, ${updated} updated, ${withdrawn} withdrawn`,
  },
  names: { tell: ({ count = 0, ecosystem }) => `${counted(count, "popular name")} for ${ecosystem}` },
  phantoms: { tell: (entry) => [`Missing names: ${entry.change}`, subject(entry), author(entry)] },
  trust: { tell: (entry) => [`Trust root: ${entry.change}`, author(entry)] },
  baseline: { tell: ({ until = "" }) => `What is first seen up to ${stamp(until)} counts as old` },
  token: { tell: token },
  revoke: { tell: token },
  key: { tell: (entry) => ["The signing key was rotated", author(entry)] },
};

/** @param {string} kind */
const about = (kind) => (Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined);

/** @param {string} kind */
export const kindBadge = (kind) => badge(kind, about(kind)?.tone);

/** @type {Telling} */
export const account = (entry) => row((about(entry.kind)?.tell ?? subject)(entry));

/** @type {import("./table.js").Column<Api.LogEntry>[]} */
const COLUMNS = [
  ["Entry", ({ index }) => entryLink(index), "tight"],
  ["Time (UTC)", ({ time }) => moment(time), "tight minor"],
  ["Kind", ({ kind }) => kindBadge(kind), "tight"],
  ["What happened", account, "wide"],
];

/** @type {import("./table.js").Column<Api.LogEntry>} */
const SANDBOX_COLUMN = [
  "Sandbox",
  ({ sandbox }) => sandbox && h("span", { class: "clipped" }, sandboxLink(sandbox)),
  "tight minor",
];

/** @param {string} [only] the sandbox whose entries these are */
const entryFilters = (only) =>
  filters([
    textFilter("package", "Package"),
    !only && textFilter("sandbox", "Sandbox"),
    choiceFilter("kind", "Kind", choicesOf("Any kind", Object.keys(only ? SANDBOX_KINDS : KINDS))),
    choiceFilter("rule", "Rule", choicesOf("Any rule", RULE_IDS)),
    only
      ? choiceFilter("order", "Order", [
          ["", "Newest first"],
          ["oldest", "Oldest first"],
        ])
      : [dateFilter("since", "From"), dateFilter("until", "to")],
  ]);

/**
 * The entries that the route's query asks for, under their filters.
 * @param {string} [only] the sandbox whose entries these are
 */
export function entryList(only) {
  const { package: name, sandbox, kind, rule, since, until, order } = here().query;
  const query = { package: name && specOf(name), kind, rule, since, until, newest: order !== "oldest" };
  const ifNone = empty("No entry matches", "An entry must pass every filter.");
  return [
    entryFilters(only),
    only
      ? listing({ caption: "Timeline", columns: COLUMNS, ifNone }, ["sandboxes", only, "timeline"], query)
      : listing({ caption: "Log entries", columns: [...COLUMNS, SANDBOX_COLUMN], ifNone }, "log/entries", {
          ...query,
          sandbox,
        }),
  ];
}
