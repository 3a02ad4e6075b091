// What the four lists of the Memory view have in common.
import { h } from "../dom.js";
import { moment } from "../format.js";
import { nodeLink } from "../labels.js";
import { tenantOption } from "../notices.js";
import { currentRoute, link } from "../route.js";
import { code } from "../widgets.js";

export const time = (iso) => iso && h("time", { datetime: iso }, moment(iso));

export const titleLink = (id, text) => link({ view: "explore", node: id }, { class: "title-link" }, h("bdi", {}, text));

/** Short facts in a line, such as who and when. */
export function byline(...parts) {
  return h(
    "p",
    { class: "byline" },
    parts.filter(Boolean).map((part) => [h("span", {}, part), " "]),
  );
}

export function nodeChips(title, nodes) {
  return nodes.length > 0 && h("p", { class: "about" }, h("span", { class: "muted" }, title), nodes.map(nodeLink));
}

/** `command` names this tenant, as a write that names none goes to the default one. */
export function nothingYet(title, text, command) {
  const named = command.replace(/(?= --)|$/, tenantOption(currentRoute().tenant));
  return h("section", { class: "panel nothing" }, h("h2", {}, title), h("p", { class: "muted" }, text), code(named));
}
