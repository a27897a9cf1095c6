// The page for someone without a session.

import { signIn } from "./base/api.js";
import { h } from "./base/dom.js";
import { actionForm, field, input } from "./parts/form.js";
import { muted, notice, stack } from "./parts/pieces.js";
import { copyable } from "./parts/takeaway.js";
import { brand } from "./shell.js";

/**
 * @param {() => void} enter
 * @param {string} [why] the console is not shown
 */
export function signInPage(enter, why) {
  const token = input("token", { type: "password", required: true, autocomplete: "current-password" });
  const form = actionForm(
    () => signIn(token.value.trim()).then(enter),
    field("Admin token", token),
    h("button", { class: "primary" }, "Sign in"),
  );
  return h(
    "main",
    { class: "sign-in" },
    brand(),
    h("div", { class: "card stack" }, h("h1", {}, "Sign in"), why && notice("plain", why), form),
    stack(
      muted("There is no default password. To make a token, run this on the gate’s machine:"),
      copyable("sandgate token create --role admin --name NAME"),
    ),
  );
}
