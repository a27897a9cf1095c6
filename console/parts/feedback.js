// What a page shows while it waits for the gate, and when a call fails or succeeds.

import { Failure } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { sentence, withoutFlags } from "../base/format.js";
import { empty, notice, padded } from "./pieces.js";

/** @typedef {import("../base/dom.js").Content} Content */

const TOAST_MS = 6000;
export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {import("./pieces.js").Tone} tone
 * @param {string[]} lines
 */
export function toast(tone, ...lines) {
  const shown = notice(
    tone,
    lines.map((line) => h("p", {}, line)),
  );
  fill(toasts, shown);
  setTimeout(() => shown.remove(), TOAST_MS * lines.length);
}

/**
 * Says that a change is made, with whatever the gate has to add.
 * @param {string} text
 * @param {{ notes: string[] }} answer
 */
export const announce = (text, { notes }) =>
  toast(notes.length ? "warn" : "good", text, ...notes.map(withoutFlags).map(sentence));

/**
 * The gate's word on a failed call. Any other error is the console's own.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof Failure) return sentence(withoutFlags(error.message));
  reportError(error);
  return "The console could not show this. Reloading it may help.";
}

/** @param {unknown} error */
export const problem = (error) => h("div", { role: "alert" }, notice("bad", explain(error)));

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function failed(error, retry) {
  const status = error instanceof Failure ? error.status : 0;
  if (status === 404) return empty("Not found", explain(error));
  const isPassing = status === 0 || status === 429 || status >= 500;
  return padded(problem(error), isPassing && h("div", {}, h("button", { click: retry }, "Try again")));
}

/** @param {string} text */
export const waiting = (text) => h("p", { class: "waiting" }, text);

/**
 * A place that fills itself when its answer comes, so that nothing else waits for it.
 * @template Answer
 * @param {() => Promise<Answer>} ask
 * @param {(answer: Answer) => Content} show
 * @param {Content} meanwhile
 */
export function awaited(ask, show, meanwhile = waiting("Loading…")) {
  const place = h("div", { class: "awaited" });
  const attempt = async () => {
    fill(place, meanwhile).ariaBusy = "true";
    try {
      fill(place, show(await ask()));
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "AbortError"))
        fill(place, failed(error, attempt));
    }
    place.ariaBusy = null;
    place.dispatchEvent(new Event("filled", { bubbles: true }));
  };
  attempt();
  return place;
}

/**
 * Runs one call at a time for a control, which keeps the focus meanwhile.
 * @param {Element} control
 * @param {() => Promise<unknown>} act
 * @param {(error: unknown) => unknown} report
 */
export async function whileBusy(control, act, report = (error) => toast("bad", explain(error))) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await act();
  } catch (error) {
    report(error);
  } finally {
    control.ariaBusy = null;
  }
}
