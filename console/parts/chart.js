// Bars over time. Each series has a scale of its own, since refusals are few beside deliveries.

import { fill, h, svg } from "../base/dom.js";
import { compact, DAY_MS, monthAndDay, number, stamp } from "../base/format.js";
import { table } from "./table.js";

/** @typedef {{ label: string, tick: string | false, delivered: number, refused: number }} Bucket */

const TICKS_MAX = 8;
const TICK_STEPS_MS = [DAY_MS / 6, DAY_MS, 7 * DAY_MS];

/**
 * The next even round number, so that the middle line is a whole one too.
 * @param {number} value
 */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 4, 6, 8, 10].map((step) => step * power).find((round) => round >= value) ?? value;
}

/**
 * @param {Bucket[]} buckets
 * @param {"delivered" | "refused"} series
 * @param {(bucket?: Bucket) => void} point
 */
function plot(buckets, series, point) {
  const most = Math.max(...buckets.map((bucket) => bucket[series]));
  const top = ceiling(most);
  const width = 100 / buckets.length;
  const bars = buckets.map((bucket, at) => {
    const height = bucket[series] && Math.max(2, (100 * bucket[series]) / top);
    return svg(
      "g",
      { pointerenter: () => point(bucket), pointerleave: () => point() },
      svg("rect", { class: "column", x: `${at * width}%`, width: `${width}%`, height: "100%" }),
      svg("rect", {
        class: "bar",
        x: `${(at + 0.15) * width}%`,
        width: `${0.7 * width}%`,
        y: `${100 - height}%`,
        height: `${height}%`,
        rx: 1.5,
      }),
    );
  });
  const grid = [0, 50, 100].map((y) => [
    svg("line", { x2: "100%", y1: `${y}%`, y2: `${y}%` }),
    svg("text", { x: -8, y: `${y}%`, dy: 4, "text-anchor": "end" }, compact(top * (1 - y / 100))),
  ]);
  const label = `Files ${series} over time, at most ${number(most)} in one bar. The table below has the figures.`;
  return svg("svg", { class: `plot ${series}`, role: "img", "aria-label": label }, grid, bars);
}

/** @param {Bucket[]} buckets */
function axis(buckets) {
  const ticks = buckets.map(
    ({ tick }, at) =>
      tick &&
      svg("text", { x: `${(100 * (at + 0.5)) / buckets.length}%`, y: 12, "text-anchor": "middle" }, tick),
  );
  return svg("svg", { class: "axis", "aria-hidden": "true" }, ticks);
}

/**
 * @param {Api.Activity} activity
 * @returns {Bucket[]}
 */
function bucketsOf({ buckets, bucket_seconds }) {
  const length = buckets.length * bucket_seconds * 1000;
  const step = TICK_STEPS_MS.find((ms) => length / ms < TICKS_MAX) ?? length;
  /** @param {string} time */
  const tickAt = (time) => (step < DAY_MS ? stamp(time).slice(11, 16) : monthAndDay(time));
  return buckets.map(({ time, deliveries, refusals }) => ({
    label: stamp(time).slice(0, 16),
    tick: Date.parse(time) % step === 0 && tickAt(time),
    delivered: deliveries,
    refused: refusals,
  }));
}

/** @param {Api.Activity} activity */
export function activityChart(activity) {
  const buckets = bucketsOf(activity);
  const reading = h("span", { class: "muted" });
  /** @param {Bucket} [bucket] */
  const point = (bucket) =>
    fill(
      reading,
      bucket && `${bucket.label}: ${number(bucket.delivered)} delivered, ${number(bucket.refused)} refused`,
    );
  const figures = table(
    "Deliveries and refusals",
    [
      ["From (UTC)", (bucket) => bucket.label],
      ["Delivered", (bucket) => number(bucket.delivered), "figure"],
      ["Refused", (bucket) => number(bucket.refused), "figure"],
    ],
    buckets,
  );
  return h(
    "figure",
    { class: "chart" },
    h("div", { class: "legend delivered" }, "Delivered", reading),
    plot(buckets, "delivered", point),
    h("div", { class: "legend refused" }, "Refused"),
    plot(buckets, "refused", point),
    axis(buckets),
    h("details", {}, h("summary", {}, "Show as a table"), figures),
  );
}
