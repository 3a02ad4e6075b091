// A layered drawing after Sugiyama, Tagawa and Toda (1981). Nodes stand in the even ranks and edge captions in the odd
// ones, and a long edge reserves a slot in each rank that it crosses, so nothing can overlap.
import { measureCaption, measureCard } from "./measure.js";

const RANK_GAP = { horizontal: 34, vertical: 28 };
const SLOT_GAP = 10;
const PORT_GAP = 11;
const SWEEPS = 8;

export const edgeKey = (edge) => JSON.stringify([edge.start, edge.type, edge.end]);

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Edges of one type that leave or reach one node on the same side share a caption. The largest bundles form first. */
function bundle(edges, columns) {
  const candidates = edges.flatMap((edge) => {
    const side = Math.sign(columns.get(edge.end) - columns.get(edge.start));
    const kind = [edge.type, Boolean(edge.inferred), side];
    const alone = side === 0 ? edge.end : null;
    const atStart = { edge, hub: edge.start, side, key: JSON.stringify(["start", edge.start, kind, alone]) };
    const atEnd = { edge, hub: edge.end, side: -side, key: JSON.stringify(["end", edge.end, kind]) };
    if (side === 0) return [atStart];
    return side > 0 ? [atStart, atEnd] : [atEnd, atStart];
  });
  const taken = new Set();
  const bundles = [];
  for (const group of [...Map.groupBy(candidates, ({ key }) => key).values()].sort((a, b) => b.length - a.length)) {
    const members = group.map(({ edge }) => edge).filter((edge) => !taken.has(edge));
    members.forEach((edge) => taken.add(edge));
    if (members.length) bundles.push({ hub: group[0].hub, side: group[0].side || 1, edges: members });
  }
  return bundles;
}

function buildSlots({ nodes, edges, columns }, { vertical, cards: room }) {
  const slots = [];
  function addSlot(rank, { width, height }, fields) {
    const [length, breadth] = vertical ? [height, width] : [width, height];
    slots.push({ rank, length, breadth, across: 0, links: new Set(), ...fields });
    return slots.at(-1);
  }

  const cards = new Map();
  for (const node of nodes) {
    const size = measureCard(node, room);
    cards.set(node.id, addSlot(2 * columns.get(node.id), size, { node, lines: size.lines }));
  }
  const routes = [];
  for (const { hub, side, edges: members } of bundle(edges, columns)) {
    const size = measureCaption(members[0], room === "narrow" && !vertical);
    const caption = addSlot(cards.get(hub).rank + side, size, { edges: members, lines: size.lines });
    // A bundle's long edges run as one trunk, and part only beside their far ends.
    const trunk = new Map();
    for (const edge of members) {
      const far = cards.get(edge.start === hub ? edge.end : edge.start);
      const stops = [cards.get(hub), caption];
      for (let rank = caption.rank + side; (far.rank - rank) * side > 0; rank += side) {
        if (!trunk.has(rank)) trunk.set(rank, addSlot(rank, { width: 0, height: 0 }));
        stops.push(trunk.get(rank));
      }
      stops.push(far);
      stops.slice(1).forEach((stop, index) => {
        stop.links.add(stops[index]);
        stops[index].links.add(stop);
      });
      routes.push({ edge, stops: edge.start === hub ? stops : stops.reverse() });
    }
  }
  return { slots, routes };
}

/** Moves a rank's slots as near to `wanted` as their order and sizes allow, by pooling adjacent violators. */
function pack(rank, wanted) {
  const offsets = [];
  const pools = [];
  rank.forEach((slot, index) => {
    offsets.push(index && offsets[index - 1] + (rank[index - 1].breadth + slot.breadth) / 2 + SLOT_GAP);
    const pool = { sum: wanted(slot) - offsets[index], size: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).size > pool.sum / pool.size) {
      const previous = pools.pop();
      pool.sum += previous.sum;
      pool.size += previous.size;
    }
    pools.push(pool);
  });
  const shifts = pools.flatMap(({ sum, size }) => Array(size).fill(sum / size));
  rank.forEach((slot, index) => (slot.across = shifts[index] + offsets[index]));
}

/** Depth first from the busiest slots, so that what hangs together starts side by side: sweeps do not find that. */
function startingOrder(slots) {
  const seen = new Set();
  function visit(slot) {
    if (seen.has(slot)) return;
    seen.add(slot);
    slot.links.forEach(visit);
  }
  const captions = (slot) => (slot.node ? slot.links.size : 0);
  slots.toSorted((a, b) => captions(b) - captions(a)).forEach(visit);
  return [...seen];
}

function arrange(ranks) {
  const centre = (slot, links) => (links.length ? mean(links.map((other) => other.across)) : slot.across);
  ranks.forEach((rank) => pack(rank, () => 0));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const step = sweep % 2 ? 1 : -1;
    for (const rank of step > 0 ? ranks : ranks.toReversed()) {
      const behind = (slot) => [...slot.links].filter((other) => other.rank === slot.rank - step);
      const wanted = new Map(rank.map((slot) => [slot, centre(slot, behind(slot))]));
      rank.sort((a, b) => wanted.get(a) - wanted.get(b));
      pack(rank, (slot) => wanted.get(slot));
    }
  }
  // With the order settled, straighten: a caption sits level with the middle of what it fans out to.
  const guides = (slot) => {
    const sides = [...Map.groupBy(slot.links, (other) => other.rank).values()];
    return slot.edges && sides.length > 1 && sides[0].length !== sides[1].length
      ? sides.sort((a, b) => b.length - a.length)[0]
      : [...slot.links];
  };
  for (let sweep = 0; sweep < 3 * SWEEPS; sweep++) {
    for (const rank of sweep % 2 ? ranks : ranks.toReversed()) pack(rank, (slot) => centre(slot, guides(slot)));
  }
}

/** Where the line to `other` meets a card: each line on a side has its own point, so arrowheads stay apart. */
function port(card, other) {
  const peers = [...card.links].filter((slot) => slot.rank === other.rank).sort((a, b) => a.across - b.across);
  const gap = Math.min(PORT_GAP, (card.breadth - 14) / peers.length);
  const along = card.along + (Math.sign(other.rank - card.rank) * card.length) / 2;
  return [along, card.across + (peers.indexOf(other) - (peers.length - 1) / 2) * gap];
}

function trace(stops, point) {
  const [first, last] = [stops[0], stops.at(-1)];
  let at = port(first, stops[1]);
  if (first === last) at[1] -= PORT_GAP;
  let path = `M${point(...at)}`;
  const curveTo = (to) => {
    const middle = (at[0] + to[0]) / 2;
    path += `C${point(middle, at[1])} ${point(middle, to[1])} ${point(...to)}`;
  };
  for (let index = 1; index < stops.length - 1; index++) {
    const slot = stops[index];
    const edgeFacing = (other) => [slot.along + (Math.sign(other.rank - slot.rank) * slot.span) / 2, slot.across];
    curveTo(edgeFacing(stops[index - 1]));
    at = edgeFacing(stops[index + 1]);
    path += `L${point(slot.along, slot.across)}L${point(...at)}`;
  }
  // The line ends straight, so that its arrowhead points squarely at the card.
  const [along, across] = port(last, stops.at(-2));
  const outward = Math.sign(at[0] - along);
  curveTo([along + outward * 9, across]);
  return `${path}L${point(along + outward * 2, across)}`;
}

/**
 * Places `graph.nodes` in their `graph.columns` (id -> integer), left to right or, if `vertical`, top to bottom.
 * `cards` are "narrow", "usual" or "wide".
 * Gives cards and captions by their centres, and an SVG path for each edge from its start to its end.
 */
export function layOut(graph, { vertical = false, cards = "usual" } = {}) {
  const { slots, routes } = buildSlots(graph, { vertical, cards });
  const ranks = [...Map.groupBy(startingOrder(slots), (slot) => slot.rank).values()].sort(
    (a, b) => a[0].rank - b[0].rank,
  );
  arrange(ranks);

  const gap = RANK_GAP[vertical ? "vertical" : "horizontal"] - (cards === "narrow" && !vertical ? 12 : 0);
  const low = Math.min(...slots.map((slot) => slot.across - slot.breadth / 2));
  let length = -gap;
  for (const rank of ranks) {
    const span = Math.max(...rank.map((slot) => slot.length));
    for (const slot of rank) {
      Object.assign(slot, { span, along: length + gap + span / 2, across: slot.across - low });
      if (slot.node) slot.length = span;
    }
    length += gap + span;
  }
  const breadth = Math.max(...slots.map((slot) => slot.across + slot.breadth / 2));

  const turn = (along, across) => (vertical ? [across, along] : [along, across]);
  const point = (along, across) => turn(along.toFixed(1), across.toFixed(1)).join(",");
  const box = (slot) => {
    const [[x, y], [width, height]] = [turn(slot.along, slot.across), turn(slot.length, slot.breadth)];
    return { x, y, width, height, lines: slot.lines, node: slot.node, edges: slot.edges };
  };
  const [width, height] = turn(length, breadth);
  return {
    width,
    height,
    cards: slots.filter((slot) => slot.node).map(box),
    captions: slots.filter((slot) => slot.edges).map(box),
    lines: routes.map(({ edge, stops }) => ({ edge, path: trace(stops, point) })),
  };
}
