// The first page: what the gate has done lately, what wants a decision, and whether all is well.

import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { bytes, counted, number } from "../base/format.js";
import { href, hrefWith } from "../base/route.js";
import { activityChart } from "../parts/chart.js";
import { account } from "../parts/entries.js";
import { awaited } from "../parts/feedback.js";
import {
  ago,
  badge,
  card,
  empty,
  entryLink,
  heading,
  link,
  muted,
  packageLabel,
  packageName,
  tabs,
} from "../parts/pieces.js";
import { ruleBadge } from "../parts/rules.js";
import { table } from "../parts/table.js";
import { health, troubles } from "./health.js";

/** @type {[since: string, name: string][]} */
const PERIODS = [
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
];

/** @param {Api.Status} status */
function totals({ activity: { totals }, reviews, sandboxes }) {
  /** @type {(name: string, figure: number, more: string, target: string) => HTMLElement} */
  const total = (name, figure, more, target) =>
    h(
      "a",
      { class: "card", href: target },
      muted(name),
      h("strong", {}, number(figure)),
      h("small", {}, more),
    );
  return h(
    "div",
    { class: "totals" },
    total("To review", reviews.open, "waiting for a decision", href(["review"])),
    total(
      "Delivered",
      totals.deliveries,
      `files, ${bytes(totals.bytes)}`,
      href(["log"], { kind: "deliver" }),
    ),
    total("Refused", totals.refusals, "downloads and listings", href(["log"], { kind: "refuse" })),
    total("Held back", totals.holds, "offered another release", href(["log"], { kind: "hold" })),
    total(
      "Open sandboxes",
      sandboxes.open,
      `of ${number(sandboxes.total)} in all`,
      href(["sandboxes"], { state: "open" }),
    ),
  );
}

/** @param {Api.Activity} activity */
function activityCard(activity) {
  const { totals, uncounted } = activity;
  const content =
    totals.deliveries || totals.refusals
      ? activityChart(activity)
      : empty(
          "No deliveries or refusals in this period",
          "Point a sandbox at the gate, and its installs will show here.",
        );
  return card(
    "Deliveries and refusals",
    content,
    muted(uncounted ? `Still counting ${counted(uncounted, "entry", "entries")}` : "UTC"),
  );
}

/** @param {Api.Activity["top_packages"]} packages */
const mostRefused = (packages) =>
  packages.length
    ? table(
        "Most refused",
        [
          [
            "Package",
            (item) =>
              link(href(["log"], { package: item.package, kind: "refuse" }), packageName(item.package)),
          ],
          ["Rule", ({ rule }) => ruleBadge(rule), "tight"],
          ["Refusals", ({ count }) => number(count), "figure"],
        ],
        packages,
      )
    : empty("Nothing was refused in this period");

/** @param {Api.StatusPhantom[]} names */
const phantoms = (names) =>
  names.length
    ? table(
        "Phantom names",
        [
          [
            "Name",
            ({ ecosystem, name }) =>
              link(href(["log"], { package: `${ecosystem}:${name}` }), packageLabel(ecosystem, name)),
          ],
          [
            "Upstream",
            ({ appeared_at }) => (appeared_at ? badge("registered since", "bad") : muted("missing")),
            "tight",
          ],
          ["Sandboxes", ({ sandboxes }) => number(sandboxes), "figure"],
        ],
        names,
      )
    : empty(
        "No phantom names",
        "A name that does not exist when a sandbox asks for it is remembered, in case someone registers it.",
      );

/** @param {Api.LogEntry[]} alerts */
const alertsCard = (alerts) =>
  alerts.length > 0 &&
  card(
    "Malware that was delivered before it was known",
    table(
      "Alerts",
      [
        ["Entry", ({ index }) => entryLink(index), "tight"],
        ["Alert", account, "wide"],
        ["When", ({ time }) => ago(time), "tight"],
      ],
      alerts,
    ),
  );

/** @param {Api.Status} status */
const report = (status) => [
  troubles(status),
  totals(status),
  h("div", { class: "beside level" }, activityCard(status.activity), health(status)),
  alertsCard(status.alerts),
  h(
    "div",
    { class: "columns" },
    card("Most refused", mostRefused(status.activity.top_packages)),
    card(
      "Phantom names",
      phantoms(status.phantoms.top),
      muted(`${number(status.phantoms.count)} remembered`),
    ),
  ),
];

/** @param {import("../base/route.js").Route} route */
export function overviewPage({ query: { since = "24h" } }) {
  const periods = tabs(
    "Period",
    PERIODS.map(([period, name]) => [name, hrefWith({ since: period }), period === since]),
    "segments",
  );
  return [
    heading("Overview", {
      about: "What the gate has delivered and refused, and how it is doing.",
      actions: periods,
    }),
    awaited(() => get("status", { since }), report),
  ];
}
