// One sandbox: what it asked for, what it received, and the files that prove it.

import { get, getFile, mayRead } from "../base/api.js";
import { h } from "../base/dom.js";
import { bytes, number } from "../base/format.js";
import { href } from "../base/route.js";
import { entryList } from "../parts/entries.js";
import { awaited } from "../parts/feedback.js";
import {
  badge,
  beside,
  card,
  code,
  empty,
  facts,
  heading,
  labels,
  moment,
  muted,
  padded,
  panel,
  row,
  tabs,
} from "../parts/pieces.js";
import { copyable, download } from "../parts/takeaway.js";
import { dependencyTree } from "../parts/tree.js";
import { warnings } from "../parts/verdict.js";
import { stateBadge } from "./sandboxes.js";

/** @typedef {import("../base/route.js").Route} Route */

const SBOM_FORMATS = [
  { format: "cyclonedx", name: "CycloneDX", ending: "cdx.json" },
  { format: "spdx", name: "SPDX", ending: "spdx.json" },
  { format: "csv", name: "CSV", ending: "csv" },
];

/** @param {Api.SandboxTreeNode} node */
const marksOf = (node) => [
  muted(bytes(node.size)),
  node.provenance === "verified" && badge("provenance", "good"),
  warnings(node),
  node.missing && muted(`not received here: ${node.missing.join(", ")}`),
];

/** @param {Api.SandboxTree} tree */
function drawTree({ nodes, roots }) {
  if (!nodes.length)
    return empty(
      "Nothing was delivered",
      "Each file that this sandbox receives will be here, under what needs it.",
    );
  const vertices = nodes.map((node, at) => ({
    id: String(at),
    purl: node.package,
    needs: node.children.map(String),
    marks: () => marksOf(node),
    target: mayRead() ? href(["log", node.index]) : undefined,
  }));
  return dependencyTree(vertices, roots.map(String));
}

/** @param {Api.Sandbox} sandbox */
const details = (sandbox) =>
  facts([
    ["State", stateBadge(sandbox)],
    ["Owner", sandbox.owner],
    ["Profile", sandbox.profile],
    ["Labels", labels(sandbox.labels)],
    ["Opened (UTC)", moment(sandbox.created_at)],
    sandbox.closed_at
      ? ["Closed (UTC)", moment(sandbox.closed_at)]
      : ["Expires (UTC)", moment(sandbox.expires_at)],
    ["As of (UTC)", moment(sandbox.as_of)],
    ["Addresses", sandbox.addresses?.join(", ")],
    ["Quotas", sandbox.quotas && labels(sandbox.quotas)],
    ["Entries", number(sandbox.entries)],
    ["Replays", sandbox.replay && code(sandbox.replay)],
    ["SBOM hash", sandbox.sbom_sha256 && code(sandbox.sbom_sha256)],
  ]);

/** @param {Api.Sandbox} sandbox */
function files({ id, sbom_sha256 }) {
  const sboms = SBOM_FORMATS.map(({ format, name, ending }) =>
    download(name, `${id}.${ending}`, () => getFile(["sandboxes", id, "sbom"], { format })),
  );
  const evidence = `${id}.evidence.json`;
  const proof = [
    h(
      "p",
      {},
      "The SBOM, this sandbox’s entries and their proofs. Anyone with the gate’s key can check it offline.",
    ),
    row(
      download("Evidence", evidence, () => getFile(["sandboxes", id, "evidence"])),
      download("Key", "gate.vkey", () => getFile("log/key", {}, "text/plain")),
    ),
    copyable(`sandgate verify ${evidence} --key gate.vkey${sbom_sha256 ? "" : " --partial"}`),
  ];
  return [
    card("SBOM", padded(row(sboms)), muted(sbom_sha256 ? "Sealed" : "As it stands; sealed at the close")),
    card("Evidence", padded(proof), muted(sbom_sha256 ? "Complete" : "Partial until the close")),
  ];
}

/** @param {Route} route */
export function sandboxPage({ path: [, id = "", view] }) {
  const showsTree = view === "tree";
  const views = tabs("Views", [
    ["Timeline", href(["sandboxes", id]), !showsTree],
    ["Dependency tree", href(["sandboxes", id, "tree"]), showsTree],
  ]);
  /** @param {Api.Sandbox} sandbox */
  const report = (sandbox) => [
    views,
    beside(panel(showsTree ? awaited(() => get(["sandboxes", id, "tree"]), drawTree) : entryList(id)), [
      card("Details", padded(details(sandbox))),
      files(sandbox),
    ]),
  ];
  return [
    heading(id, { parent: ["Sandboxes", href(["sandboxes"])] }),
    awaited(() => get(["sandboxes", id]), report),
  ];
}
