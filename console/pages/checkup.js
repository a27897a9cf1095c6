// The verdict on a package, with its tree and whatever runs when that is installed.

import { get, mayDecide } from "../base/api.js";
import { h } from "../base/dom.js";
import { awaited, waiting } from "../parts/feedback.js";
import { installCode } from "../parts/install-code.js";
import { askToGrant } from "../parts/orders.js";
import {
  badge,
  beside,
  card,
  code,
  facts,
  lookUp,
  muted,
  notice,
  packageName,
  padded,
  row,
} from "../parts/pieces.js";
import { ruleBadges } from "../parts/rules.js";
import { copyable } from "../parts/takeaway.js";
import { dependencyTree } from "../parts/tree.js";
import { provenanceMark, refusalFacts, warnings } from "../parts/verdict.js";

/** @type {Record<Api.CheckVerdict["verdict"], [string, import("../parts/pieces.js").Tone]>} */
const VERDICTS = {
  allowed: ["Allowed", "good"],
  refused: ["Refused", "bad"],
  fault: ["No verdict", "warn"],
  skipped: ["Not judged", "plain"],
};

/** @param {Api.CheckedPackage} item */
const idOf = (item) => item.package ?? item.spec ?? "";

/** @param {Api.CheckedPackage} item */
const marksOf = (item) => [
  item.verdict === "refused"
    ? ruleBadges(item.rules)
    : item.verdict !== "allowed" && badge(...VERDICTS[item.verdict]),
  warnings(item),
  item.held_back && muted(`${item.held_back.version} is held back by ${item.held_back.rule}`),
];

/** @param {Api.Checkup} result */
function tree({ packages }) {
  const vertices = packages.map((item) => ({
    id: idOf(item),
    purl: idOf(item),
    needs: item.dependencies,
    marks: () => marksOf(item),
    target: item.package && lookUp(item.package),
  }));
  return card("Dependency tree", dependencyTree(vertices, packages.filter((item) => item.direct).map(idOf)));
}

/** @param {Api.CheckedPackage} item */
const codeOf = (item) =>
  item.hooks?.length
    ? card("Install-time code", padded(installCode(item.hooks, item.findings)), packageName(idOf(item)))
    : null;

/** @param {Api.Checkup} result */
function remedy({ waiver, rule, package: purl, profile }) {
  const entry = waiver ?? (rule === "not-allowlisted" && purl);
  return [
    waiver && [h("h3", {}, "The line that would lift it"), copyable(waiver)],
    entry && mayDecide() && row(h("button", { click: () => askToGrant({ entry, profile }) }, "Grant this")),
  ];
}

/** @param {Api.Checkup} result */
function details(result) {
  const { profile, packages } = result;
  const root = packages.find((item) => item.direct);
  const list = facts([
    ["Release", root && packageName(idOf(root))],
    ["Profile", profile],
    ...refusalFacts(result),
    ["Provenance", provenanceMark(root?.provenance)],
    ["Source", root?.source],
    ["Workflow", root?.workflow && code(root.workflow)],
    ["Advisory mirror", result.mirror],
  ]);
  return card("Verdict", padded(list, remedy(result)));
}

/** @param {Api.Checkup} result */
function report(result) {
  const [word, tone] = VERDICTS[result.verdict];
  const sentence = result.error ?? `An install under the profile ${result.profile} would get this tree.`;
  return [
    notice(tone, h("strong", {}, word), h("p", {}, sentence)),
    result.notes.map((note) => notice("plain", note)),
    beside([tree(result), ...result.packages.map(codeOf)], details(result)),
  ];
}

/** @param {import("../base/route.js").Query} query */
export const checkup = (query) => awaited(() => get("check", query), report, waiting("Asking the upstream…"));
