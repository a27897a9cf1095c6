// The sandboxes that received a package, or anything that an advisory covers.

import { getFile, getPage } from "../base/api.js";
import { counted, number, releaseName } from "../base/format.js";
import { awaited, waiting } from "../parts/feedback.js";
import {
  badge,
  card,
  clipped,
  empty,
  entryLink,
  labels,
  moment,
  muted,
  notice,
  packageName,
  padded,
  row,
  sandboxLink,
} from "../parts/pieces.js";
import { PAGE_ROWS, pager, table } from "../parts/table.js";
import { download } from "../parts/takeaway.js";

/** @typedef {Api.Recipients["deliveries"][number]} Delivery */

/** @param {Delivery} delivery */
function cause({ bundled_at, direct, parents }) {
  if (bundled_at) return `bundled at ${bundled_at}`;
  return parents?.length ? parents.map(releaseName).join(", ") : direct ? "the sandbox itself" : "";
}

/** @type {import("../parts/table.js").Column<Delivery>[]} */
const COLUMNS = [
  ["Sandbox", ({ sandbox, open }) => row(sandboxLink(sandbox), open && badge("open", "good")), "wide"],
  ["Release", (delivery) => packageName(delivery.package), "wide"],
  ["Needed by", (delivery) => clipped(cause(delivery))],
  ["Owner", ({ owner }) => clipped(owner)],
  ["Labels", (delivery) => labels(delivery.labels)],
  ["First received (UTC)", ({ time }) => moment(time), "tight"],
  ["Entry", ({ index }) => entryLink(index), "figure"],
];

/**
 * @param {string} subject
 * @param {import("../base/api.js").Answer<Api.Recipients>} page
 */
function report(subject, { body: { deliveries, count, open, log_size, unsearched_files }, next }) {
  const caveat =
    !!unsearched_files &&
    padded(notice("warn", `${counted(unsearched_files, "file")} could not be searched for bundled copies.`));
  const content = count
    ? [table("Recipients", COLUMNS, deliveries), pager(deliveries.length, next)]
    : empty(
        "No sandbox has received it",
        `The log’s ${counted(log_size, "entry", "entries")} were searched.`,
      );
  const sheet = download("CSV", "recipients.csv", () => getFile("who", { packages: subject, csv: true }));
  const totals = row(muted(`${counted(count, "sandbox", "sandboxes")}, ${number(open)} still open`), sheet);
  return card("Who received it", [caveat, content], count > 0 && totals);
}

/**
 * @param {string} subject
 * @param {string} [cursor]
 */
export const recipients = (subject, cursor) =>
  awaited(
    () => getPage("who", { packages: subject, after: cursor, limit: PAGE_ROWS }),
    (page) => report(subject, page),
    waiting("Searching the log…"),
  );
