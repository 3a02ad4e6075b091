// What uses a package, on its left, and what it uses, on its right.
import { h } from "../dom.js";
import { number } from "../format.js";
import { createCanvas, READABLE_SCALE } from "../graph/canvas.js";
import { layOut } from "../graph/layout.js";
import { fitScale, isNarrow, MARGIN } from "../graph/viewport.js";
import { routeTo } from "../labels.js";
import { go } from "../route.js";
import { panel } from "../widgets.js";
import { fetchSection } from "./sections.js";

const GROUPS = [
  { name: "dependents", side: -1, label: "Project", first: 7 },
  { name: "dependencies", side: 1, label: "Project", first: 4 },
  { name: "libraries", side: 1, label: "Library", first: 2 },
];
const FIRST_ON_A_PHONE = 2;
const MORE_PER_CLICK = 8;
const TALLEST = 560;

function graphOf(centre, groups, oneSided) {
  const nodes = new Map([[centre.id, { ...centre, emphasis: true }]]);
  const columns = new Map([[centre.id, 0]]);
  const edges = [];
  for (const group of groups) {
    const cards = group.entries.slice(0, group.shown).map(({ node }) => node);
    const left = group.total - cards.length;
    if (left > 0) cards.push({ id: `\0${group.name}`, label: group.label, name: `${number(left)} more`, more: group });
    for (const card of cards) {
      if (!nodes.has(card.id)) {
        nodes.set(card.id, card);
        columns.set(card.id, oneSided ? 1 : group.side);
      }
      const [start, end] = group.side < 0 ? [card.id, centre.id] : [centre.id, card.id];
      edges.push({ start, type: "DEPENDS_ON", end });
    }
  }
  return { nodes: [...nodes.values()], edges, columns };
}

export function dependencyPanel({ node: centre, sections }, signal) {
  const groups = GROUPS.filter(({ name }) => name in sections).map((group) => {
    const { total, entries } = sections[group.name];
    const first = isNarrow(innerWidth) ? Math.min(group.first, FIRST_ON_A_PHONE) : group.first;
    return { ...group, total, entries: [...entries], shown: total <= first + 1 ? total : first };
  });
  if (!groups.length) return null;
  const canvas = createCanvas({ label: `The dependencies of ${centre.name}`, onActivate });
  const hint = h("span", { class: "hint", role: "status" }, "Select one to open it");

  function draw(hold) {
    const frame = { width: canvas.element.clientWidth, height: Math.min(TALLEST, innerHeight * 0.7) };
    const narrow = isNarrow(frame.width);
    const drawing = layOut(graphOf(centre, groups, narrow), { cards: narrow ? "narrow" : "usual" });
    const needed = drawing.height * Math.max(READABLE_SCALE, fitScale(drawing, frame)) + 2 * MARGIN;
    canvas.element.style.height = `${Math.min(frame.height, needed)}px`;
    canvas.draw(drawing, { focus: centre.id, hold });
  }

  async function onActivate(node) {
    const group = node.more;
    if (!group) return go(routeTo(node));
    try {
      const offset = group.entries.length;
      const wanted = Math.min(group.total, group.shown + MORE_PER_CLICK);
      if (offset < wanted)
        group.entries.splice(offset, Infinity, ...(await fetchSection(centre, group.name, offset, signal)).entries);
      group.shown = wanted;
      draw(true);
    } catch (error) {
      hint.textContent = error.message;
    }
  }

  const aside = h("span", { class: "hint" }, "Direct ones, in both directions");
  const element = panel("Dependencies", aside, canvas.element, h("div", { class: "canvas-bar" }, hint, canvas.zoom));
  return { element, mounted: () => draw(false) };
}
