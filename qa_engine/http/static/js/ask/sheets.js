// Splits an answer's evidence into sheets that can each be read without zooming.
import { number } from "../format.js";
import { evidenceColumns } from "../graph/columns.js";
import { foldTwins } from "../graph/fold.js";
import { edgeKey, layOut } from "../graph/layout.js";
import { fitScale, isNarrow } from "../graph/viewport.js";

export const COMFORTABLE_SCALE = 0.8;
const CROWDED_SCALE = 0.7;
const TWINS_KEPT = { wide: [8, 5, 3, 2, 1], narrow: [8, 5, 3, 2, 1, 0] };
const STYLES = [{}, { cards: "wide" }, { vertical: true }, { cards: "narrow" }, { vertical: true, cards: "narrow" }];

/** The node that an item is, or is a value of. */
export const subjectOf = (item) => item.id ?? item.of?.id;

/** Above 0 where `reading` holds the name as whole words, and higher the earlier it does. */
function namedIn(reading, name) {
  const at = reading.indexOf(name);
  const touching = (reading[at - 1] ?? "") + (reading[at + name.length] ?? "");
  return at < 0 || /[\p{L}\p{N}]/u.test(touching) ? 0 : reading.length - at;
}

/** An item's evidence, with a card for each group of neighbours that it leaves out. */
export function withGaps({ nodes, edges, omitted = [] }) {
  const gaps = omitted.flatMap(({ count, label, start, type, end }) => {
    const owner = nodes.find((node) => node.id === (start ?? end));
    const id = `\0${JSON.stringify([start, type, end, label])}`;
    const card = { id, label, name: `${number(count)} not shown`, more: true, owner };
    return owner && type ? [{ card, edge: { start: start ?? id, type, end: end ?? id } }] : [];
  });
  return { nodes: [...nodes, ...gaps.map(({ card }) => card)], edges: [...edges, ...gaps.map(({ edge }) => edge)] };
}

/** The evidence of several items as one graph. */
function merge(items, reading) {
  const subjects = new Set(items.map(subjectOf));
  const proofs = items.map((item) => withGaps(item.evidence));
  const nodes = new Map(proofs.flatMap((proof) => proof.nodes).map((node) => [node.id, node]));
  const edges = new Map(proofs.flatMap((proof) => proof.edges).map((edge) => [edgeKey(edge), edge]));
  const replaced = new Set([...edges.values()].filter((edge) => edge.type === "SUPERSEDES").map((edge) => edge.end));
  const marks = ({ id, name }) => ({
    emphasis: subjects.has(id),
    named: namedIn(reading, name),
    superseded: replaced.has(id),
  });
  return {
    nodes: [...nodes.values()].map((node) => ({ ...node, ...marks(node) })),
    edges: [...edges.values()].filter((edge) => nodes.has(edge.start) && nodes.has(edge.end)),
  };
}

/** Left to right, unless another arrangement is clearly larger in this frame. */
function bestDrawing(graph, keep, frame) {
  const folded = foldTwins(graph, keep);
  folded.columns = evidenceColumns(folded, { oneSided: isNarrow(frame.width) });
  let best;
  for (const style of STYLES) {
    const drawing = layOut(folded, style);
    const scale = fitScale(drawing, frame);
    if (!best || scale > best.scale * 1.12) best = { drawing, scale, standIn: folded.standIn };
    if (best.scale >= COMFORTABLE_SCALE) break;
  }
  return best;
}

/** The drawing of `items`, with as little folded away as fits; with `unfolded`, nothing is. */
export function drawSheet(items, reading, frame, unfolded) {
  const graph = merge(items, reading);
  if (!graph.nodes.length) return null;
  if (unfolded) return bestDrawing(graph, Infinity, frame);
  const choices = TWINS_KEPT[isNarrow(frame.width) ? "narrow" : "wide"].map((keep) => bestDrawing(graph, keep, frame));
  const enough = Math.min(COMFORTABLE_SCALE, Math.max(...choices.map(({ scale }) => scale)) * 0.97);
  return choices.find(({ scale }) => scale >= enough);
}

/** Where the sheet that starts at item `start` ends: it takes items while that does not shrink it too far. */
export function sheetEnd(items, start, reading, frame) {
  const scaleUpTo = (end) => {
    const graph = merge(items.slice(start, end), reading);
    return graph.nodes.length ? bestDrawing(graph, isNarrow(frame.width) ? 1 : 2, frame).scale : Infinity;
  };
  const least = Math.max(CROWDED_SCALE, Math.min(COMFORTABLE_SCALE, scaleUpTo(start + 1) * 0.97));
  let end = start + 1;
  // Only edges tell one count's nodes from another's.
  const standsAlone = (item) => !subjectOf(item) && !item.evidence.edges.length;
  if (standsAlone(items[start])) return end;
  while (end < items.length && scaleUpTo(end + 1) >= least) end++;
  return end;
}
