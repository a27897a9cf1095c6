// Line drawings on a grid of 16. They only decorate: a word always goes with them.

import { svg } from "../base/dom.js";

const PATHS = {
  overview: "M2 2v12h12M5.5 11V8M8.5 11V4.5M11.5 11V6.5",
  review: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  sandboxes: "M2 3h12v10H2zM5 6.2L7 8 5 9.8M8.5 10H11",
  packages: "M8 1.5l5.8 3.2v6.6L8 14.5l-5.8-3.2V4.7zM2.2 4.7L8 8l5.8-3.3M8 8v6.5",
  allowlists: "M2 4l1.2 1.2L5.5 3M2 11l1.2 1.2L5.5 10M8 4.2h6M8 11.2h6",
  log: "M3.5 1.5h9v13h-9zM6 5h4M6 8h4M6 11h2",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5.5h5.3M8 8h6M8 10.5h5.3",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5 9.5h6",
  leave: "M6.5 2.5H3v11h3.5M7 8h7M11.5 5.5L14 8l-2.5 2.5",
  download: "M8 2v8M5 7.5l3 3 3-3M2.5 13.5h11",
  copy: "M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1",
  good: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM5.3 8.2l1.9 1.9 3.5-3.9",
  warn: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  bad: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4",
  plain: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.5V11M8 5v.1",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
