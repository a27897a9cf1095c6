// One package: what the gate would say to it now, and which sandboxes have received it.

import { mayDecide } from "../base/api.js";
import { h } from "../base/dom.js";
import { specOf } from "../base/format.js";
import { filters, option, textFilter } from "../parts/form.js";
import { askToDeny, profileFilter } from "../parts/orders.js";
import { code, empty, heading, panel } from "../parts/pieces.js";
import { checkup } from "./checkup.js";
import { recipients } from "./recipients.js";

const ADVISORY_ID = /^[A-Z]{2,}-[\w-]+$/;

const introduction = () =>
  empty("Check a package, and see who received it", [
    "Type a name such as ",
    code("npm:express@^5"),
    " or ",
    code("pypi:requests>=2.32"),
    ", a purl, or the id of an advisory. A bare name means npm. Checking installs and logs nothing.",
  ]);

/** @param {import("../base/route.js").Route} route */
export function packagesPage({ query: { package: text = "", profile, deep, cursor } }) {
  const isAdvisory = ADVISORY_ID.test(text);
  const spec = text && !isAdvisory && specOf(text);
  const search = filters(
    [
      textFilter("package", "Package or advisory", "npm:NAME@RANGE, pypi:REQUIREMENT, a purl or an advisory"),
      profileFilter(),
      option({ type: "checkbox", name: "deep", checked: !!deep }, "Look inside the files"),
    ],
    "Check",
  );
  const actions = spec && mayDecide() && h("button", { click: () => askToDeny(spec) }, "Deny this package");
  return [
    heading("Packages", {
      about: "The verdict that an install would get now, and the sandboxes that have it.",
      actions,
    }),
    panel(search, !text && introduction()),
    spec && checkup({ packages: spec, profile, deep: !!deep }),
    text && recipients(spec || text, cursor),
  ];
}
