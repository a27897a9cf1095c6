// One entry of the log: in words, as it is logged, and with the proof that it is there.

import { get, getFile } from "../base/api.js";
import { h, pre } from "../base/dom.js";
import { href } from "../base/route.js";
import { account, kindBadge } from "../parts/entries.js";
import { awaited } from "../parts/feedback.js";
import { installCode } from "../parts/install-code.js";
import {
  card,
  code,
  dated,
  empty,
  entryLink,
  facts,
  heading,
  labels,
  link,
  notice,
  packageLink,
  padded,
  panel,
  row,
  sandboxLink,
  stack,
} from "../parts/pieces.js";
import { download } from "../parts/takeaway.js";
import { untrustedNotes } from "../parts/untrusted.js";
import { provenanceMark, refusalFacts } from "../parts/verdict.js";

/** @param {Api.LogEntry} entry */
const members = (entry) =>
  facts([
    ["Time", dated(entry.time)],
    ["Sandbox", entry.sandbox && sandboxLink(entry.sandbox)],
    ["Package", entry.package && packageLink(entry.package)],
    ["File", entry.file && code(entry.file)],
    ["SHA-256", entry.sha256 && code(entry.sha256)],
    ...refusalFacts(entry),
    ["Review", entry.review !== undefined && link(href(["review", entry.review]), `Item ${entry.review}`)],
    ["Provenance", provenanceMark(entry.provenance)],
    ["Source", entry.source],
    ["Sandboxes", entry.sandboxes && row(entry.sandboxes.map(sandboxLink))],
    ["Labels", entry.labels && labels(entry.labels)],
    ["Takes back", entry.order !== undefined && entryLink(entry.order)],
    ["Profile", entry.profile],
    ["By", entry.by],
    ["Reason", entry.reason],
  ]);

/** @param {Api.LogEntry} entry */
function report(entry) {
  const hooks = /** @type {import("../parts/install-code.js").Hook[] | undefined} */ (entry.install_code);
  return [
    entry.error && notice("bad", entry.error),
    h(
      "div",
      { class: "columns" },
      stack(
        card("What happened", padded(!entry.error && account(entry), members(entry)), kindBadge(entry.kind)),
        entry.kind === "request" && untrustedNotes([entry]),
        hooks && card("Install-time code", padded(installCode(hooks))),
      ),
      stack(card("All its members", padded(pre(JSON.stringify(entry, null, 2))))),
    ),
  ];
}

const missing = () => panel(empty("No such entry", "The log has none with that number."));

/** @param {import("../base/route.js").Route} route */
export function logEntryPage({ path: [, index] }) {
  const parent = /** @type {[string, string]} */ (["Log", href(["log"])]);
  const actions = download("Proof of inclusion", `entry-${index}.proof.json`, () =>
    getFile("log/proof", { index }),
  );
  return [
    heading(`Entry ${index}`, { parent, actions }),
    awaited(
      () => get("log/entries", { from: index, limit: 1 }),
      ([entry]) => (entry ? report(entry) : missing()),
    ),
  ];
}
