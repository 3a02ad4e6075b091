// The evidence in words: for screen readers, and for reading each edge's source.
import { h } from "../dom.js";
import { counted, heading, valueText, words } from "../format.js";
import { nodeLink } from "../labels.js";
import { link } from "../route.js";
import { sourceLink } from "../widgets.js";

/** All of an edge's properties. */
export function edgeNotes({ source, url, ...properties }) {
  const notes = Object.entries(properties).map(([name, value]) => `${heading(name)}: ${valueText(value)}`);
  return [notes.join(" · "), sourceLink({ source, url })]
    .filter(Boolean)
    .map((note) => h("small", { class: "note" }, note));
}

/** An edge of some evidence, without its ends and its type. */
export const propertiesOf = (edge) =>
  Object.fromEntries(Object.entries(edge).filter(([name]) => !["start", "type", "end"].includes(name)));

function leftOut({ count, label, start, type, end }) {
  const text = `Not shown: ${counted(count, label)}${type ? ` (${words(type)})` : ""}`;
  const owner = start ?? end;
  return h("li", { class: "left-out" }, owner == null ? text : link({ view: "explore", node: owner }, {}, text));
}

export function evidenceList({ nodes, edges, omitted = [] }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const end = (id) => (byId.has(id) ? nodeLink(byId.get(id)) : id);
  const joined = new Set(edges.flatMap((edge) => [edge.start, edge.end]));
  const relation = (edge) =>
    h("span", { class: ["relation", edge.type === "SUPERSEDES" && "supersedes"] }, words(edge.type));
  return h(
    "ul",
    { class: "statements" },
    edges.map((edge) =>
      h("li", {}, end(edge.start), " ", relation(edge), " ", end(edge.end), edgeNotes(propertiesOf(edge))),
    ),
    nodes
      .filter((node) => !joined.has(node.id))
      .map((node) => h("li", {}, nodeLink(node), edgeNotes({ source: node.source, url: node.url }))),
    omitted.map(leftOut),
  );
}

export function sourceList(items) {
  const nodes = new Map(items.flatMap((item) => item.evidence.nodes).map((node) => [node.id, node]));
  const sourced = [...nodes.values()].filter((node) => node.source || node.url);
  if (!sourced.length) return h("p", { class: "muted" }, "The graph records no source for these nodes.");
  const row = (node) => h("li", {}, nodeLink(node), h("small", { class: "note" }, sourceLink(node)));
  return h("ul", { class: "statements" }, sourced.map(row));
}
