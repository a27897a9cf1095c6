// The console's sections: what the menu lists, the shortcuts reach and the routes name.

import { mayRead } from "./base/api.js";
import { allowlistsPage } from "./pages/allowlists.js";
import { logPage } from "./pages/log.js";
import { logEntryPage } from "./pages/log-entry.js";
import { overviewPage } from "./pages/overview.js";
import { packagesPage } from "./pages/packages.js";
import { reviewPage } from "./pages/review.js";
import { reviewsPage } from "./pages/reviews.js";
import { sandboxPage } from "./pages/sandbox.js";
import { sandboxesPage } from "./pages/sandboxes.js";

/** @typedef {(route: import("./base/route.js").Route) => import("./base/dom.js").Content} View */
/** @typedef {{ id: import("./parts/icons.js").IconName, name: string, key: string, view: View }} Section */

const NUMBER = /^\d+$/;

/** @type {(list: View, item: View, isItem?: RegExp) => View} */
const listOrItem =
  (list, item, isItem = /./) =>
  (route) =>
    (isItem.test(route.path[1] ?? "") ? item : list)(route);

/** @type {Section[]} */
export const SECTIONS = [
  { id: "overview", name: "Overview", key: "o", view: overviewPage },
  { id: "review", name: "Review", key: "r", view: listOrItem(reviewsPage, reviewPage, NUMBER) },
  { id: "sandboxes", name: "Sandboxes", key: "s", view: listOrItem(sandboxesPage, sandboxPage) },
  { id: "packages", name: "Packages", key: "p", view: packagesPage },
  { id: "allowlists", name: "Allowlists", key: "a", view: allowlistsPage },
  { id: "log", name: "Log", key: "l", view: listOrItem(logPage, logEntryPage, NUMBER) },
];

export const openSections = () => SECTIONS.filter(({ id }) => mayRead() || id === "sandboxes");
