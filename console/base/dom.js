// Builds elements. Nothing here parses markup, so no text can become any.

import { printable, printableLines } from "./text.js";

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly Content[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
function nodesOf(content) {
  if (Array.isArray(content)) return content.flatMap(nodesOf);
  if (content instanceof Node) return [content];
  return content || content === 0 ? [printable(String(content))] : [];
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const node of content.flatMap(nodesOf)) element.append(node);
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens for the event of that name
 */
function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, printable(String(value)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export const h = (tag, attributes = {}, ...content) =>
  fill(dress(document.createElement(tag), attributes), ...content);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export const svg = (tag, attributes = {}, ...content) =>
  fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...content);

/**
 * Text of several lines. It can be scrolled, so the keyboard must reach it.
 * @param {string} text
 */
export const pre = (text) => h("pre", { tabindex: 0 }, new Text(printableLines(text)));

/**
 * What is on show and fits the selector.
 * @param {string} selector
 * @param {ParentNode} within
 */
export const visible = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]).filter((e) => e.checkVisibility());
