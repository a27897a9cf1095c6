// Numbers, times and names as the pages spell them. Times are UTC, as in the log.

const NUMBER = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const MONTH_AND_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** @type {[string, number][]} */
const UNITS = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", HOUR_MS],
  ["minute", MINUTE_MS],
];

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** @param {number} value */
export const compact = (value) => COMPACT.format(value);

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return power ? `${(count / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${count} B`;
}

/**
 * In the largest unit that fits twice, so that 47 hours are not "1 day".
 * @param {number} ms
 */
export function span(ms) {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size) ?? ["minute", MINUTE_MS];
  return counted(Math.floor(ms / size), unit);
}

/** @param {string} time */
export function relative(time) {
  const ms = Date.now() - Date.parse(time);
  if (Math.abs(ms) < MINUTE_MS) return "just now";
  return ms > 0 ? `${span(ms)} ago` : `in ${span(-ms)}`;
}

/** @param {string} time */
export const stamp = (time) => time.slice(0, 19).replace("T", " ");

/** @param {string} time */
export const monthAndDay = (time) => MONTH_AND_DAY.format(Date.parse(time));

/** @param {string} text */
export function percentDecoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * What is no purl comes back whole, as the name.
 * @param {string} purl
 */
export function parsePurl(purl) {
  const [, ecosystem = "", name = purl, version = ""] =
    /^pkg:(\w+)\/(@?[^@?]+)(?:@([^?]+))?/.exec(purl) ?? [];
  return { ecosystem, name: ecosystem ? percentDecoded(name) : name, version: percentDecoded(version) };
}

/** @param {string} purl */
export function releaseName(purl) {
  const { name, version } = parsePurl(purl);
  return version ? `${name}@${version}` : name;
}

/**
 * What someone typed for a package. A bare name means npm.
 * @param {string} text
 */
export const specOf = (text) => (/^(npm|pypi|pkg):/.test(text) ? text : `npm:${text}`);

/**
 * A clause of the gate's, to stand alone. A name at its start keeps its case.
 * @param {string} text
 */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.?$/, ".");

/**
 * The gate names the options of a command, where the console has fields: "give --reason TEXT".
 * @param {string} text
 */
export const withoutFlags = (text) =>
  text.replace(
    /`[^`]*`|"[^"]*"|(?<=^|[ (])--([a-z][a-z-]*)(?: [A-Z]{2,}\b)?/g,
    (whole, name) => name ?? whole,
  );
