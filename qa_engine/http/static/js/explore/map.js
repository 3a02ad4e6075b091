// The part of the graph that Explore has loaded, and how much of it is drawn.
import { get } from "../api.js";
import { number } from "../format.js";
import { edgeKey } from "../graph/layout.js";

export const MAX_NODES = 150;
const PAGE = 20;
const ROWS = { centre: 10, expanded: 8 };

/** Shares `rows` cards among groups, one at a time, counting the card that says how many more there are. */
function share(groups, rows) {
  const cards = (group) => group.shown + (group.shown < group.total ? 1 : 0);
  for (const group of groups) group.shown = group.total <= 2 ? group.total : 1;
  for (let round = 0; round < rows; round++) {
    for (const group of groups.filter(({ shown, neighbours }) => shown < neighbours.length)) {
      const used = groups.reduce((sum, other) => sum + cards(other), 0);
      if (used < rows || group.shown === group.total - 1) group.shown++;
    }
  }
}

export function createMap(centreId, signal) {
  const loaded = new Map();
  const expanded = new Set();
  const hiddenLabels = new Set();

  async function load(id) {
    if (loaded.has(id)) return loaded.get(id);
    const hood = await get("explore/node", { id, limit: PAGE }, { signal });
    for (const group of hood.groups) group.owner = id;
    // The centre has what points at it on its left and the rest on its right; other nodes open to one side.
    const sides = Map.groupBy(hood.groups, (group) => id === centreId && group.direction);
    for (const groups of sides.values()) share(groups, id === centreId ? ROWS.centre : ROWS.expanded);
    loaded.set(id, hood);
    return hood;
  }

  /** Makes sure that a group's first `wanted` neighbours are loaded, if it has that many. */
  async function fetchUpTo(group, wanted) {
    const { owner: id, type, direction, label, neighbours } = group;
    if (neighbours.length >= Math.min(wanted, group.total)) return;
    const offset = neighbours.length;
    const page = await get("explore/neighbours", { id, type, direction, label, offset, limit: PAGE }, { signal });
    neighbours.splice(offset, PAGE, ...page.neighbours);
    group.total = page.total;
  }

  const allGroups = () => [...loaded.values()].flatMap((hood) => hood.groups);
  const nameOf = ({ owner, type, direction, label }) => JSON.stringify([owner, type, direction, label]);

  /** How many neighbours of each group are drawn. */
  const shown = () => allGroups().map((group) => [nameOf(group), group.shown]);

  /** Loads what an address names, and gives the selected node. A node that has gone since is passed over. */
  async function restore({ open, hide, selected, shown: earlier }) {
    const centre = await load(centreId);
    const others = [...open.slice(0, MAX_NODES), selected].filter(Boolean);
    await Promise.all(others.map((id) => load(id).catch((error) => error.status === 400 || Promise.reject(error))));
    for (const id of [centreId, ...open]) if (loaded.has(id)) expanded.add(id);
    for (const label of hide) hiddenLabels.add(label);
    const wanted = new Map(earlier);
    for (const group of allGroups().filter((each) => wanted.has(nameOf(each)))) {
      group.shown = wanted.get(nameOf(group));
      while (group.neighbours.length < Math.min(group.shown, group.total)) await fetchUpTo(group, group.shown);
    }
    return loaded.get(selected) ?? centre;
  }

  /** What to draw: the centre, and outwards through the expanded nodes, up to MAX_NODES. */
  function graph(selectedId, { oneSided = false } = {}) {
    const nodes = new Map([[centreId, loaded.get(centreId).node]]);
    const columns = new Map([[centreId, 0]]);
    const edges = new Map();
    const labels = new Map();
    let undrawn = 0;
    let full = false;

    function attach(group, node, properties) {
      const from = columns.get(group.owner);
      if (!nodes.has(node.id))
        columns.set(node.id, from + (Math.sign(from) || (oneSided || group.direction === "out" ? 1 : -1)));
      nodes.set(node.id, node);
      const [start, end] = group.direction === "out" ? [group.owner, node.id] : [node.id, group.owner];
      const edge = { ...properties, start, type: group.type, end };
      edges.set(edgeKey(edge), edge);
    }

    for (const id of nodes.keys()) {
      for (const [index, group] of (expanded.has(id) ? loaded.get(id).groups : []).entries()) {
        labels.set(group.label, !hiddenLabels.has(group.label));
        let left = group.total;
        for (const [position, { node, edge }] of group.neighbours.entries()) {
          const wanted = position < group.shown && !hiddenLabels.has(group.label);
          full ||= wanted && nodes.size >= MAX_NODES;
          if (!nodes.has(node.id) && (!wanted || full)) continue;
          attach(group, node, edge);
          left--;
        }
        undrawn += left;
        if (left > 0 && !hiddenLabels.has(group.label) && !full) {
          attach(group, { id: `\0${index} ${id}`, label: group.label, name: `${number(left)} more`, more: group });
        }
      }
    }
    const cards = [...nodes.values()].map((node) => ({ ...node, emphasis: node.id === selectedId }));
    return { nodes: cards, edges: [...edges.values()], columns, labels, undrawn, full };
  }

  return { load, restore, shown, fetchUpTo, graph, expanded, hiddenLabels };
}
