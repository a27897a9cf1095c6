// What the gate itself has established about a release, and what an approval of it would bring.

import { h } from "../base/dom.js";
import { counted, sentence, withoutFlags } from "../base/format.js";
import { installCode, severityBadge } from "../parts/install-code.js";
import {
  badge,
  card,
  code,
  dated,
  facts,
  link,
  lookUp,
  marked,
  muted,
  notice,
  packageName,
  padded,
  quoted,
  row,
} from "../parts/pieces.js";
import { ruleBadge, ruleBadges } from "../parts/rules.js";
import { provenanceMark, warnings } from "../parts/verdict.js";

const VERSIONS_NAMED = 8;

/** @param {import("../base/dom.js").Content[]} items */
const lines = (items) =>
  items.length > 0 &&
  h(
    "ul",
    { class: "lines" },
    items.map((item) => h("li", {}, item)),
  );

const EFFECTS = { refuses: "", "would-refuse": "In audit mode.", flags: "It is only flagged." };

/**
 * The cause that was logged, and then the other rules that apply now.
 * @param {{ rule: string, cause: string }} logged
 * @param {Api.ReviewFacts["causes"]} [current]
 */
export function causes(logged, current) {
  /** @type {(rule: string, cause: string, remark?: string) => HTMLElement[]} */
  const line = (rule, cause, remark) => [
    h("dt", {}, ruleBadge(rule)),
    h("dd", {}, sentence(cause), " ", muted(remark)),
  ];
  const hasLapsed = current?.every(({ rule }) => rule !== logged.rule);
  const others = current?.filter(({ rule }) => rule !== logged.rule) ?? [];
  return h(
    "dl",
    { class: "facts causes" },
    line(logged.rule, logged.cause, hasLapsed ? "A check just now did not find this." : ""),
    others.map(({ rule, cause, effect }) => line(rule, cause, EFFECTS[effect])),
  );
}

/** @param {Api.ReviewFacts} known */
const advisories = ({ advisories, mirror }) =>
  lines(
    advisories.map(({ id, severity, malware, summary }) => [
      row(
        link(lookUp(id), id),
        malware ? badge("malware", "bad") : severityBadge(severity),
        h("bdi", {}, summary),
      ),
    ]),
  ) || ["None known. ", muted(`Mirror: ${mirror}`)];

/** @param {Api.ReviewFacts} known */
const origin = ({ provenance, source, workflow, commit }) =>
  provenance
    ? row(
        provenanceMark(provenance),
        [source, workflow, commit?.slice(0, 12)].map((part) => part && code(part)),
      )
    : muted("Not looked into");

/** @param {Api.ReviewFacts} known */
const members = (known) =>
  facts([
    [`Version ${known.version}`, dated(known.published_at) ?? muted("The upstream gives no date")],
    ["First release", dated(known.first_published_at)],
    ["Dates", known.dated_by === "gate" && "When the gate first saw it, since the upstream gives none"],
    ["Asked for before it existed", dated(known.missed_at)],
    ["Imitates", known.imitates ? marked("bad", code(known.imitates)) : "No popular or allowed name"],
    ["Provenance", origin(known)],
    ["Signature", provenanceMark(known.signature)],
    ["Advisories", advisories(known)],
    ["Fixes", known.fixes],
    [
      "Install-time code",
      known.install_code?.join(", ") || (known.inspected ? "None" : muted("The file was not opened")),
    ],
    [
      "Bundles",
      lines((known.bundled ?? []).map(({ name, version, path }) => row(name, version, muted(code(path))))),
    ],
    ["Unlike its listing", lines(known.differences ?? [])],
  ]);

/** @param {Api.ReviewFacts} known */
export const established = (known) => [
  card(
    "What the gate established",
    padded(
      members(known),
      known.notes.map((note) => notice("warn", sentence(withoutFlags(note)))),
    ),
    known.file && muted(code(known.file)),
  ),
  !!known.hooks?.length &&
    card(
      "What it runs when it is installed",
      padded(installCode(known.hooks, known.findings)),
      muted(counted(known.findings?.length ?? 0, "finding")),
    ),
];

/** @param {Api.ReviewPreview} preview */
function effects({ check, versions, admits, effects }) {
  const named =
    versions.slice(0, VERSIONS_NAMED).join(", ") + (versions.length > VERSIONS_NAMED ? ", …" : "");
  return lines([
    check.allowed
      ? marked("good", "The install would then succeed.")
      : marked("bad", "It would still fail. ", check.error),
    ...(versions.length > 1
      ? [marked("warn", `It covers ${counted(versions.length, "version")}: ${named}`)]
      : []),
    admits.length
      ? marked(
          "warn",
          `It also admits ${counted(admits.length, "package")}:`,
          lines(
            admits.map((other) => row(packageName(other.package), ruleBadges(other.rules), warnings(other))),
          ),
        )
      : marked("good", "It admits no other package."),
    ...effects.map((effect) => marked("plain", sentence(effect))),
  ]);
}

/**
 * @param {string[] | undefined} grants
 * @param {Api.ReviewPreview | undefined} preview
 */
export const consequences = (grants, preview) =>
  grants?.length
    ? h("div", { class: "lines" }, grants.map(quoted), preview && effects(preview))
    : muted("There is nothing to grant.");
