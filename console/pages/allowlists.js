// What the profiles allow, waive and deny: the entries of the files, and the orders that the log holds.

import { getFile, mayDecide } from "../base/api.js";
import { h } from "../base/dom.js";
import { href } from "../base/route.js";
import { choiceFilter, filters, isFiltered, textFilter } from "../parts/form.js";
import { askToDeny, askToGrant, profileFilter, takeBackButton } from "../parts/orders.js";
import {
  ago,
  badge,
  clipped,
  code,
  empty,
  entryLink,
  heading,
  moment,
  muted,
  packageLabel,
  panel,
  row,
  tabs,
} from "../parts/pieces.js";
import { ruleBadges } from "../parts/rules.js";
import { listing } from "../parts/table.js";
import { download } from "../parts/takeaway.js";

/** @typedef {import("../base/route.js").Route} Route */
/** @typedef {import("../base/dom.js").Content} Content */
/** @typedef {Api.EntryMembers} Entry */
/**
 * @template Row
 * @typedef {import("../parts/table.js").Column<Row>} Column
 */

/** @type {Record<Entry["verb"], import("../parts/pieces.js").Tone>} */
const VERB_TONES = { allow: "good", waive: "warn", deny: "bad", freeze: "plain" };

/** @param {Entry} entry */
const subject = ({ ecosystem, name, range, rules, tree, since }) =>
  row(
    packageLabel(ecosystem, name, range),
    ruleBadges(rules),
    tree && muted("with its pinned tree"),
    since && muted("published since ", moment(since)),
  );

/** @param {Entry} entry */
const source = ({ list, line, order, profile }) =>
  order === undefined
    ? code(`${list}.txt:${line}`)
    : [entryLink(order), muted(` in ${profile ?? "all profiles"}`)];

/** @param {Entry} entry */
const action = (entry) => mayDecide() && entry.order !== undefined && takeBackButton(entry);

/**
 * @template {Entry} Row
 * @param {Column<Row>[]} more
 * @returns {Column<Row>[]}
 */
const columns = (...more) => [
  ["Entry", ({ verb }) => badge(verb, VERB_TONES[verb]), "tight"],
  ["Package", subject, "wide"],
  ["Reason", ({ reason }) => clipped(reason), "rest minor"],
  ...more,
  ["Until", ({ until, expired }) => (expired ? h("s", { class: "muted" }, until) : until), "tight"],
  ["Source", source, "tight"],
  ["Action", action, "tight unnamed"],
];

/** @type {Column<Entry>} */
const AUTHOR = ["By", ({ by }) => clipped(by), "tight"];

/** @type {Column<Api.Grants[number]>[]} */
const GRANTING = [
  ["Granted by", (grant) => clipped(grant.granted_by), "tight"],
  ["When", (grant) => ago(grant.granted_at), "tight"],
];

/** @type {Column<Api.StaleEntries[number]>[]} */
const STALENESS = [
  ["Why stale", ({ state }) => badge(state, state === "unused" ? "plain" : "warn"), "tight"],
  ["Last used", (entry) => ago(entry.last_used) ?? muted("never"), "tight"],
];

/**
 * @template {Entry} Row
 * @param {Route["query"]} query
 * @param {{ path: string, columns: Column<Row>[], ifNone: Content, filter?: Content }} list
 */
function searchable({ search, profile, days }, { path, columns, ifNone, filter }) {
  const noMatch = empty(
    "No entry matches",
    "A search looks for each word in an entry’s line and in its source.",
  );
  return panel(
    filters([textFilter("search", "Search entries", "Search names, reasons and people"), filter]),
    listing({ caption: "Entries", columns, ifNone: isFiltered() ? noMatch : ifNone }, path, {
      search,
      profile,
      days,
    }),
  );
}

/** @param {Route["query"]} query */
const entries = (query) =>
  searchable(query, {
    path: "allowlists/entries",
    columns: columns(AUTHOR),
    filter: profileFilter(),
    ifNone: empty("No entries yet", [
      "Keep allowlists in git as NAME.txt, and name them in a profile. To begin one from a project, run ",
      code("sandgate allowlist import"),
      ".",
    ]),
  });

/** @param {Route["query"]} query */
const grants = (query) =>
  searchable(query, {
    path: "grants",
    columns: columns(...GRANTING),
    filter: profileFilter(),
    ifNone: empty(
      "No grants",
      "An approval in the review queue makes one. It holds in one profile, with no edit to a file.",
    ),
  });

/** @param {Route["query"]} query */
const stale = (query) =>
  searchable(query, {
    path: "allowlists/stale",
    columns: columns(...STALENESS),
    filter: choiceFilter("days", "Unused for", [
      ["", "Unused for 90 days"],
      ["30", "Unused for 30 days"],
      ["365", "Unused for a year"],
    ]),
    ifNone: empty(
      "Nothing is stale",
      "An entry is listed here once it has expired, ends within 14 days, or goes unused.",
    ),
  });

/** @param {Route["query"]} query */
const denials = (query) =>
  searchable(query, {
    path: "denials",
    columns: columns(AUTHOR),
    ifNone: empty("No denial is in force", "Those in allowlist files, and freezes, are under All entries."),
  });

/** @type {[id: string, name: string, view: (query: Route["query"]) => Content][]} */
const VIEWS = [
  ["entries", "All entries", entries],
  ["grants", "Grants", grants],
  ["denials", "Denials", denials],
  ["stale", "Stale", stale],
];

/** @param {Route} route */
export function allowlistsPage({ path, query }) {
  const [shown, , view = entries] = VIEWS.find(([id]) => id === (path[1] ?? "entries")) ?? [];
  const actions = [
    download("Export grants", "grants.txt", () => getFile("grants/export", { profile: query.profile })),
    mayDecide() && h("button", { click: () => askToDeny() }, "Deny a package"),
    mayDecide() && h("button", { class: "primary", click: () => askToGrant() }, "Add a grant"),
  ];
  return [
    heading("Allowlists", {
      about: "Files stay in git. Grants and denials are logged, and hold at once.",
      actions,
    }),
    tabs(
      "Kinds of entry",
      VIEWS.map(([id, name]) => [name, href(["allowlists", id]), id === shown]),
    ),
    view(query),
  ];
}
