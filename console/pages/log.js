// The log: its entries, newest first, and a check of the whole.

import { get, getFile } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { counted } from "../base/format.js";
import { entryList } from "../parts/entries.js";
import { awaited, waiting } from "../parts/feedback.js";
import { code, heading, notice, panel } from "../parts/pieces.js";
import { download } from "../parts/takeaway.js";

/** @param {Api.LogVerification} result */
const outcome = (result) =>
  result.ok
    ? notice(
        "good",
        h(
          "p",
          {},
          h("strong", {}, "The log verifies. "),
          `Its ${counted(result.size, "entry", "entries")} give the signed root `,
          code(result.root),
          ".",
        ),
        h(
          "p",
          { class: "muted" },
          "That is the gate’s own word. For proof, keep the key and a checkpoint elsewhere, and give them to ",
          code("sandgate log verify"),
          ".",
        ),
      )
    : notice("bad", h("strong", {}, "The log does not verify. "), result.error);

export function logPage() {
  const verification = h("div", { class: "outcome", role: "status" });
  const verify = () =>
    fill(
      verification,
      awaited(() => get("log/verify"), outcome, waiting("Reading the whole log…")),
    );
  const actions = [
    download("Key", "gate.vkey", () => getFile("log/key", {}, "text/plain")),
    download("Checkpoint", "gate.checkpoint", () => getFile("log/checkpoint", {}, "text/plain")),
    h("button", { class: "primary", click: verify }, "Verify the log"),
  ];
  return [
    heading("Log", {
      about: "Every delivery, refusal and decision, in a signed tree that can only grow.",
      actions,
    }),
    verification,
    panel(entryList()),
  ];
}
