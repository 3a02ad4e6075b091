// Many nodes that play the same part (fifty tickets of one project) are drawn as a few, and one card for the rest.
import { number } from "../format.js";
import { edgeKey } from "./layout.js";

/**
 * Keeps `keep` of each set of nodes with the same label and the same edges; answers and named nodes all stay.
 * `standIn(id)` gives the id of the card that shows a node.
 */
export function foldTwins({ nodes, edges }, keep) {
  const ties = new Map(nodes.map((node) => [node.id, []]));
  for (const edge of edges) {
    ties.get(edge.start).push(edgeKey({ ...edge, start: null }));
    ties.get(edge.end).push(edgeKey({ ...edge, end: null }));
  }
  const ordinary = nodes.filter((node) => !node.emphasis && !node.named && !node.more);
  const standIns = new Map();
  const stubs = [];
  for (const twins of Map.groupBy(ordinary, (node) => [node.label, ...ties.get(node.id).sort()].join()).values()) {
    const rest = twins.slice(keep);
    if (rest.length < 2) continue;
    stubs.push({
      id: `\0${rest[0].id}`,
      label: rest[0].label,
      name: `Show ${number(rest.length)}${keep ? " more" : ""}`,
      more: true,
    });
    for (const node of rest) standIns.set(node.id, stubs.at(-1).id);
  }
  const standIn = (id) => standIns.get(id) ?? id;
  const moved = edges.map((edge) => ({ ...edge, start: standIn(edge.start), end: standIn(edge.end) }));
  return {
    nodes: [...nodes.filter((node) => !standIns.has(node.id)), ...stubs],
    edges: [...new Map(moved.map((edge) => [edgeKey(edge), edge])).values()],
    standIn,
  };
}
