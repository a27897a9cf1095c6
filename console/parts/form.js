// Fields, the bar of filters above a list, and forms that change something.

import { fill, h } from "../base/dom.js";
import { go, here, href } from "../base/route.js";
import { problem, whileBusy } from "./feedback.js";
import { link } from "./pieces.js";

/** @typedef {import("../base/dom.js").Attributes} Attributes */
/** @typedef {import("../base/dom.js").Content} Content */
/** @typedef {[value: string, label: string][]} Choices */

/**
 * @param {string} name
 * @param {Attributes} more
 */
export const input = (name, more = {}) =>
  h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...more });

/**
 * Values that are their own labels, after the choice of none.
 * @param {string} none
 * @param {string[]} values
 * @returns {Choices}
 */
export const choicesOf = (none, values) => ["", ...values].map((value) => [value, value || none]);

/**
 * @param {string} name
 * @param {Choices} choices
 * @param {string} [chosen]
 */
export const select = (name, choices, chosen) =>
  h(
    "select",
    { name },
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * @param {string} label
 * @param {Content} control
 * @param {Content} [hint]
 */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/**
 * A checkbox or a radio button.
 * @param {Attributes} attributes
 * @param {Content[]} label
 */
export const option = (attributes, ...label) =>
  h("label", { class: "option" }, h("input", attributes), h("span", {}, ...label));

/**
 * @param {string} legend
 * @param {Content[]} content
 */
export const group = (legend, ...content) => h("fieldset", {}, h("legend", {}, legend), ...content);

/**
 * What is filled in. Values that share a name are joined by commas.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string | undefined>}
 */
export function valuesOf(form) {
  const data = new FormData(form);
  const pairs = [...data.keys()].map((name) => [name, data.getAll(name).join().trim()]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

/**
 * A filter by text. The first on a page is the one that "/" goes to.
 * @param {string} name
 * @param {string} label
 */
export const textFilter = (name, label, placeholder = label) =>
  input(name, { type: "search", "aria-label": label, placeholder, value: here().query[name] });

/**
 * @param {string} name
 * @param {string} label
 */
export const dateFilter = (name, label) =>
  h("label", { class: "row muted" }, label, input(name, { type: "date", value: here().query[name] }));

/**
 * @param {string} name
 * @param {string} label
 * @param {Choices} choices
 */
export function choiceFilter(name, label, choices) {
  const chosen = here().query[name];
  const isUnlisted = chosen && !choices.some(([value]) => value === chosen);
  const control = select(name, isUnlisted ? [...choices, [chosen, chosen]] : choices, chosen);
  control.ariaLabel = label;
  control.addEventListener("change", () => control.form?.requestSubmit());
  return control;
}

/**
 * Its controls' values become the route's query.
 * @param {Content[]} controls
 */
export function filters(controls, verb = "Filter") {
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    go(href(here().path, valuesOf(form)));
  };
  const form = h("form", { class: "filters", role: "search", submit }, ...controls, h("button", {}, verb));
  for (const control of form.elements) control.id = `filter-${control.getAttribute("name") ?? "submit"}`;
  if (isFiltered()) form.append(link(href(here().path), "Clear"));
  return form;
}

export const isFiltered = () => Object.keys(here().query).some((name) => name !== "cursor");

/**
 * If the gate turns it down, the form says why and keeps what was typed.
 * @param {(values: Record<string, string | undefined>) => Promise<unknown>} act
 * @param {Content} fields
 * @param {Content} buttons
 */
export function actionForm(act, fields, buttons) {
  const outcome = h("div", { class: "outcome" });
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    fill(outcome);
    whileBusy(
      form,
      () => act(valuesOf(form)),
      (error) => fill(outcome, problem(error)),
    );
  };
  const form = h(
    "form",
    { class: "stack", submit },
    fields,
    outcome,
    h("div", { class: "buttons" }, buttons),
  );
  return form;
}
