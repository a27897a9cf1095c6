// Starts the console: the sign-in page, or the shell with the page that the address names.

import { CSRF_KEY, Failure, signedIn, signIn, signOut } from "./base/api.js";
import { fill } from "./base/dom.js";
import { explain, toasts, whileBusy } from "./parts/feedback.js";
import { clearPage, shell, showPage } from "./shell.js";
import { onKey } from "./shortcuts.js";
import { signInPage } from "./sign-in.js";
import { restoreTheme } from "./theme.js";

/** @param {string} [why] */
function askForToken(why) {
  clearPage();
  document.title = "Sign in · Sandgate";
  fill(document.body, signInPage(enter, why)).querySelector("input")?.focus();
}

function enter() {
  const leave = () =>
    whileBusy(document.body, () => signOut().then(() => askForToken("You have signed out.")));
  fill(document.body, shell(leave), fill(toasts));
  showPage();
}

restoreTheme();
addEventListener("keydown", onKey);
addEventListener("hashchange", () => signedIn() && showPage());
// Another tab has signed in or out, and this one must not go on under the old name.
addEventListener("storage", ({ key }) => key === CSRF_KEY && location.reload());
addEventListener("sessionlost", () =>
  askForToken("Your session has ended. Sign in to go on where you were."),
);
signIn().then(enter, (error) =>
  askForToken(error instanceof Failure && error.status === 401 ? undefined : explain(error)),
);
