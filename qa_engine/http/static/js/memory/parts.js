// What the lists of the Memory view have in common.
import { h } from "../dom.js";
import { nodeLink } from "../labels.js";
import { tenantOption } from "../notices.js";
import { currentRoute, link } from "../route.js";
import { code } from "../widgets.js";

export const titleLink = (id, text) => link({ view: "explore", node: id }, { class: "title-link" }, h("bdi", {}, text));

export function nodeChips(title, nodes) {
  return nodes.length > 0 && h("p", { class: "about" }, h("span", { class: "muted" }, title), nodes.map(nodeLink));
}

/** `command` names this tenant, as a write that names none goes to the default one. */
export function nothingYet(title, text, command) {
  const named = command.replace(/(?= --)|$/, tenantOption(currentRoute().tenant));
  return h("section", { class: "panel nothing" }, h("h2", {}, title), h("p", { class: "muted" }, text), code(named));
}
