// The lists of a profile.
import { get } from "../api.js";
import { h } from "../dom.js";
import { commitLine } from "../figures/commits.js";
import { heading, number, valueText } from "../format.js";
import { nodeLink } from "../labels.js";
import { pagedList } from "../paged.js";
import { link } from "../route.js";
import { panel, sourceLink } from "../widgets.js";

export const FIRST_ROWS = 8;
export const MORE_ROWS = 30;
const TITLES = {
  leads: "Led by",
  manager: "Reports to",
  reports: "Direct reports",
  owned: "Owns",
  workers: "Who works on it",
  projects: "Works on",
  expertise: "Knows about",
  dependencies: "Depends directly on",
  dependents: "Used directly by",
  commits: "Recent changes",
  memories: "Memories, not verified",
  lessons: "Lessons that name it",
};
// Who owns a thing is a claim that a reader will want to check.
const CITED = ["owners", "reviewers", "owned"];

export const fetchSection = (node, section, offset, signal) =>
  get("explore/section", { id: node.id, section, offset, limit: MORE_ROWS }, { signal });

function entryRow({ node, facts, edge, strength }, name) {
  const notes = [
    strength?.toFixed(2),
    edge?.kind !== "runtime" && edge?.kind,
    edge?.version,
    facts.status !== "current" && facts.status,
    facts.date,
  ].filter(Boolean);
  const title = name === "contents" ? node.name.split("/").at(-1) : node.name;
  const source = CITED.includes(name) && edge && sourceLink(edge);
  return h(
    "li",
    {},
    h("span", {}, nodeLink({ ...node, name: title }), source && h("small", { class: "note" }, source)),
    h("small", {}, notes.map(valueText).join(" · ")),
  );
}

function commitRow({ node, facts }, previous) {
  const title = link({ view: "explore", node: node.id }, { class: "title-link" }, h("bdi", {}, node.name));
  return h("li", { class: "commit" }, commitLine(title, facts, previous?.facts));
}

export function sectionPanel({ node, sections }, name, signal) {
  const row = (entry, index, entries) =>
    name === "commits" ? commitRow(entry, entries[index - 1]) : entryRow(entry, name);
  const page = ({ entries, total }, offset) => ({
    rows: entries.map(row),
    more: entries.length > 0 && offset + entries.length < total,
  });
  const fetchPage = async (offset) => page(await fetchSection(node, name, offset, signal), offset);
  const list = h("ul", { class: name === "commits" ? "commits" : "entries" });
  const element = panel(
    TITLES[name] ?? heading(name),
    h("span", { class: "tally" }, number(sections[name].total)),
    h("div", { class: "panel-body" }, pagedList(list, page(sections[name], 0), fetchPage, name)),
  );
  element.dataset.section = name;
  return element;
}
