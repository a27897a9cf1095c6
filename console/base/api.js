// Calls to the gate, and the session that they are made in.

import { percentDecoded } from "./format.js";
import { pathText, queryText } from "./route.js";
import { recall, remember } from "./storage.js";

/** @typedef {import("./route.js").Query} Query */
/** @typedef {string | (string | number)[]} Path a route below /api/v1/, or its segments if some are outside text */
/** @typedef {{ name?: string, role: Api.Role }} Session */
/**
 * @template Body
 * @typedef {{ body: Body, next: string | null, notes: string[] }} Answer
 */

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Every port of the host is shown the cookie, so a session has a second secret, which is stored under this key. */
export const CSRF_KEY = "sandgate-csrf";

/** @type {Session | null} */
let session = null;
let pageCalls = new AbortController();

export const signedIn = () => session;
export const mayRead = () => session?.role !== "orchestrator";
export const mayDecide = () => session?.role === "curator" || session?.role === "admin";

/** Browsers keep few connections to a host, so a page that is left must give its own up. */
export function abandonPageCalls() {
  pageCalls.abort();
  pageCalls = new AbortController();
}

/**
 * @param {string} url
 * @param {{ method?: string, body?: object, accept?: string, signal?: AbortSignal }} request
 */
async function send(url, { method = "GET", body, accept = "application/json", signal }) {
  const headers = new Headers({ Accept: accept, "Sandgate-CSRF": recall(CSRF_KEY) });
  if (body) headers.set("Content-Type", "application/json");
  const reply = await fetch(url, { method, headers, body: body && JSON.stringify(body), signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new Failure("the gate does not answer", 0);
    },
  );
  if (reply.ok) return reply;
  if (reply.status === 401 && session) {
    session = null;
    dispatchEvent(new Event("sessionlost"));
  }
  const answer = await reply.json().catch(() => ({}));
  throw new Failure(answer.error ?? `the gate answered with status ${reply.status}`, reply.status);
}

/**
 * @param {Path} path
 * @param {Query} query
 */
const urlOf = (path, query = {}) =>
  `/api/v1/${typeof path === "string" ? path : pathText(path)}${queryText(query)}`;

/**
 * @param {Path} path
 * @param {Query} [query]
 */
const read = (path, query) => send(urlOf(path, query), { signal: pageCalls.signal });

/** @param {Response} reply */
async function jsonOf(reply) {
  if (!reply.headers.get("Content-Type")?.includes("ndjson")) return reply.json();
  return (await reply.text()).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/**
 * @param {Path} path
 * @param {Query} [query]
 */
export const get = (path, query) => read(path, query).then(jsonOf);

/**
 * @param {Response} reply
 * @returns {Promise<Answer<any>>}
 */
async function answerOf(reply) {
  const next = reply.headers.get("Sandgate-Next");
  const notes = reply.headers.get("Sandgate-Note")?.split(", ") ?? [];
  return { body: await jsonOf(reply), next: next && percentDecoded(next), notes: notes.map(percentDecoded) };
}

/**
 * @param {Path} path
 * @param {Query} [query]
 */
export const getPage = (path, query) => read(path, query).then(answerOf);

/**
 * A download goes on when its page is left.
 * @param {Path} path
 * @param {Query} [query]
 * @param {string} [accept]
 */
export const getFile = (path, query, accept) =>
  send(urlOf(path, query), { accept }).then((reply) => reply.blob());

/**
 * @param {Path} path
 * @param {object} [body]
 */
export const post = (path, body) => send(urlOf(path), { method: "POST", body }).then(answerOf);

/**
 * @param {Path} path
 * @param {Query} [query]
 */
export const remove = (path, query) => send(urlOf(path, query), { method: "DELETE" }).then(answerOf);

/**
 * Without a token, takes up the session that the browser has.
 * @param {string} [token]
 */
export async function signIn(token) {
  const reply = await send("/session", token ? { method: "POST", body: { token } } : {});
  const { csrf, ...holder } = await reply.json();
  if (csrf) remember(CSRF_KEY, csrf);
  session = holder;
}

export async function signOut() {
  await send("/session", { method: "DELETE" });
  remember(CSRF_KEY, "");
  session = null;
}
