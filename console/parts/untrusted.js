// What sandboxes wrote. It is kept apart from what the gate found, and looks different.

import { h, pre } from "../base/dom.js";
import { ago, badge, card, muted, padded, row, sandboxLink } from "./pieces.js";

/** @typedef {{ sandbox?: string, time: string, untrusted_note?: string }} Request */

/** @param {Request} request */
const note = ({ sandbox, time, untrusted_note }) =>
  h(
    "div",
    { class: "excerpt" },
    muted(sandbox && ["From ", sandboxLink(sandbox), ", "], ago(time)),
    untrusted_note ? pre(untrusted_note) : muted("It left no note."),
  );

/** @param {Request[]} requests */
export function untrustedNotes(requests) {
  const warning = row(muted("Not checked"), badge("untrusted", "warn"));
  const notes = card("What the sandbox says", padded(requests.map(note)), warning);
  notes.classList.add("untrusted");
  return notes;
}
