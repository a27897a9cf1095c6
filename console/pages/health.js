// How the log, the upstreams, the advisories and the cache are doing.

import { h } from "../base/dom.js";
import { bytes, counted, number, relative } from "../base/format.js";
import { card, marked, notice } from "../parts/pieces.js";

/** @typedef {{ name: string, tone: import("../parts/pieces.js").Tone, state: string, more?: string | null }} Sign */

/**
 * @param {Api.Status["log"]} log
 * @returns {Sign}
 */
function logSign({ size, signed_at, anchored, writable }) {
  const name = "Log";
  if (writable === false)
    return { name, tone: "bad", state: "Cannot be written", more: "Nothing is delivered until it can." };
  if (anchored === null) return { name, tone: "warn", state: "Its anchor cannot be read" };
  return {
    name,
    tone: "good",
    state: counted(size, "entry", "entries"),
    more: signed_at && `signed ${relative(signed_at)}`,
  };
}

/**
 * @param {Api.StatusUpstream} upstream
 * @returns {Sign}
 */
function upstreamSign({ name: upstream, state, requests, failures, last_error }) {
  const name = `Upstream ${upstream}`;
  if (state === "unused") return { name, tone: "plain", state: "Not asked yet" };
  if (state === "failing") return { name, tone: "bad", state: "Failing", more: last_error };
  return {
    name,
    tone: "good",
    state: "Answering",
    more: `${number(failures)} of ${counted(requests, "request")} failed`,
  };
}

/**
 * @param {Api.StatusAdvisories} mirror
 * @returns {Sign}
 */
function advisorySign({ ecosystem, records, newest_at, imported_at, stale }) {
  const name = `Advisories for ${ecosystem}`;
  if (!records) return { name, tone: "plain", state: "None imported" };
  const more = stale
    ? newest_at && `newest: ${relative(newest_at)}`
    : imported_at && `imported ${relative(imported_at)}`;
  return {
    name,
    tone: stale ? "warn" : "good",
    state: stale ? "Over a week old" : counted(records, "record"),
    more,
  };
}

/**
 * @param {Api.Status["cache"]} cache
 * @returns {Sign}
 */
const cacheSign = (cache) => ({
  name: "Cache",
  tone: "good",
  state: `${bytes(cache.bytes)} of ${bytes(cache.max_bytes)}`,
  more: `${cache.files_estimated ? "about " : ""}${counted(cache.files, "file")}`,
});

/**
 * @param {NonNullable<Api.Status["policy"]>} policy
 * @returns {Sign}
 */
const policySign = ({ profile, last_good }) =>
  last_good
    ? {
        name: "Policy",
        tone: "bad",
        state: "Its files are broken",
        more: "The last good reading is in force.",
      }
    : { name: "Policy", tone: "good", state: `Profile ${profile}` };

/** @param {Api.Status} status */
const signsOf = ({ log, policy, upstreams = [], advisories, cache }) => [
  logSign(log),
  ...(policy ? [policySign(policy)] : []),
  ...upstreams.map(upstreamSign),
  ...advisories.map(advisorySign),
  cacheSign(cache),
];

/** @param {Api.Status} status */
export function health(status) {
  /** @param {Sign} sign */
  const line = ({ name, tone, state, more }) =>
    h("li", {}, marked(tone, name), h("div", {}, state, more && h("small", {}, more)));
  return card("Health", h("ul", { class: "signs" }, signsOf(status).map(line)));
}

/**
 * What is wrong enough to go at the top of the page.
 * @param {Api.Status} status
 */
export const troubles = (status) =>
  signsOf(status).map(
    ({ name, tone, state, more }) =>
      tone === "bad" && notice(tone, h("strong", {}, `${name}: ${state.toLowerCase()}`), h("p", {}, more)),
  );
