// What the lab's pages are made of.

import { element } from "../dom.js";
import { report } from "./gateway.js";

export const title = (text) => element("h1", { tabIndex: -1 }, text);
export const heading = (text) => element("h2", {}, text);
export const quiet = (...content) => element("p", { className: "quiet" }, content);
export const row = (...content) => element("div", { className: "row" }, content);
export const link = (href, text, className = "") => element("a", { href, className }, text);
export const stateOf = (state) => element("span", { className: `unbroken ${state}` }, state);
export const fixed = (value, digits) => value?.toFixed(digits) ?? "n/a";
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export function moment(text) {
  const shown = text ? new Date(text).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "";
  return element("span", { className: "unbroken" }, shown);
}

export const bar = (value, max) =>
  element("span", { className: "unbroken" }, element("progress", { value, max: max || 1 }), `${value} of ${max}`);

/** Runs `action` one at a time, and shows what goes wrong. */
function guarded(action) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    report();
    await Promise.resolve().then(action).catch(report);
    busy = false;
  };
}

export const button = (text, action, properties = {}) =>
  element("button", { type: "button", onclick: guarded(action), ...properties }, text);

export const form = (action, ...content) => element("form", { onsubmit: guarded(action) }, content);

export const field = (label, control) => element("label", { className: "field" }, element("span", {}, label), control);

export const options = (entries) => entries.map(([value, text]) => element("option", { value }, text));

/** `columns` maps each heading to a function of an item. A heading that ends in # is for numbers. */
export function table(columns, items, whenEmpty) {
  if (items.length === 0) return quiet(whenEmpty);
  const entries = Object.entries(columns);
  const style = (name) => ({ className: name.endsWith("#") ? "number" : "" });
  const head = entries.map(([name]) => element("th", { scope: "col", ...style(name) }, name.replace(/#$/, "")));
  const cells = (item) => entries.map(([name, cell]) => element("td", style(name), cell(item)));
  const body = element("tbody", {}, items.map((item) => element("tr", {}, cells(item))));
  return element("div", { className: "wide" }, element("table", {}, element("thead", {}, element("tr", {}, head)), body));
}
