// The evidence in words: for screen readers, and for reading each edge's source.
import { h } from "../dom.js";
import { words } from "../format.js";
import { nodeLink } from "../labels.js";
import { sourceLink } from "../widgets.js";

export function edgeNotes(edge) {
  const notes = [
    edge.reason && `Reason: ${edge.reason}`,
    edge.inferred && `Inferred: ${edge.inferred}`,
    sourceLink(edge),
  ];
  return notes.filter(Boolean).map((note) => h("small", { class: "note" }, note));
}

export function evidenceList({ nodes, edges }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const end = (id) => (byId.has(id) ? nodeLink(byId.get(id)) : id);
  const joined = new Set(edges.flatMap((edge) => [edge.start, edge.end]));
  const relation = (edge) =>
    h("span", { class: ["relation", edge.type === "SUPERSEDES" && "supersedes"] }, words(edge.type));
  return h(
    "ul",
    { class: "statements" },
    edges.map((edge) => h("li", {}, end(edge.start), " ", relation(edge), " ", end(edge.end), edgeNotes(edge))),
    nodes.filter((node) => !joined.has(node.id)).map((node) => h("li", {}, nodeLink(node))),
  );
}

export function sourceList(items) {
  const nodes = new Map(items.flatMap((item) => item.evidence.nodes).map((node) => [node.id, node]));
  const sourced = [...nodes.values()].filter((node) => node.source || node.url);
  if (!sourced.length) return h("p", { class: "muted" }, "The graph records no source for these nodes.");
  const row = (node) => h("li", {}, nodeLink(node), h("small", { class: "note" }, sourceLink(node)));
  return h("ul", { class: "statements" }, sourced.map(row));
}
