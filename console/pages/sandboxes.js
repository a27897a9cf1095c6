// The list of sandboxes, newest first.

import { number } from "../base/format.js";
import { choiceFilter, choicesOf, filters, isFiltered, textFilter } from "../parts/form.js";
import { ago, badge, clipped, code, empty, heading, labels, panel, sandboxLink } from "../parts/pieces.js";
import { listing } from "../parts/table.js";

/** @param {Api.Sandbox} sandbox */
export const stateBadge = ({ state }) => badge(state, state === "open" ? "good" : "plain");

/** @type {import("../parts/table.js").Column<Api.Sandbox>[]} */
const COLUMNS = [
  ["Sandbox", ({ id }) => sandboxLink(id), "wide"],
  ["State", stateBadge, "tight"],
  ["Owner", ({ owner }) => clipped(owner), "minor"],
  ["Labels", (sandbox) => labels(sandbox.labels), "minor"],
  ["Profile", ({ profile }) => clipped(profile), "minor"],
  ["Entries", ({ entries }) => number(entries), "figure minor"],
  ["Opened", ({ created_at }) => ago(created_at), "tight"],
  ["Ends", ({ closed_at, expires_at }) => ago(closed_at ?? expires_at), "tight minor"],
];

/** @param {import("../base/route.js").Route} route */
export function sandboxesPage({ query: { search, state, owner, label } }) {
  const ifNone = isFiltered()
    ? empty("No sandbox matches", "A sandbox must pass every filter.")
    : empty("No sandboxes yet", [
        "Open one with ",
        code("sandgate sandbox create"),
        ", or try ",
        code("sandgate run -- npm install express"),
        ".",
      ]);
  return [
    heading("Sandboxes", {
      about: "Each has its own token, its own part of the log, and an SBOM of what it received.",
    }),
    panel(
      filters([
        textFilter("search", "Search sandboxes"),
        textFilter("owner", "Owner"),
        textFilter("label", "Label", "Label, as key=value"),
        choiceFilter("state", "State", choicesOf("Any state", ["open", "closed"])),
      ]),
      listing({ caption: "Sandboxes", columns: COLUMNS, ifNone }, "sandboxes", {
        search,
        state,
        owner,
        label,
        newest: true,
      }),
    ),
  ];
}
