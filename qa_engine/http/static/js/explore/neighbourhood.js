import { announce, button, h, replace } from "../dom.js";
import { count, heading } from "../format.js";
import { createCanvas } from "../graph/canvas.js";
import { layOut } from "../graph/layout.js";
import { fitScale, isNarrow } from "../graph/viewport.js";
import { glyph } from "../labels.js";
import { keep, kept } from "../place.js";
import { amend } from "../route.js";
import { inspector } from "./inspector.js";
import { createMap, MAX_NODES } from "./map.js";

const MORE_PER_CLICK = 8;

/** The shape of card at which the graph is drawn largest. */
function cardsFor(graph, frame) {
  if (isNarrow(frame.width)) return "usual";
  const scale = (cards) => fitScale(layOut(graph, { cards }), frame);
  return scale("wide") > scale("usual") ? "wide" : "usual";
}

/** The graph around one node, which grows as nodes are selected, beside the selected node's details. */
export async function neighbourhood(route, signal) {
  const centreId = route.node;
  const map = createMap(centreId, signal);
  let selected = await map.restore({ ...route, shown: kept("shown") ?? [] });

  const canvas = createCanvas({ label: `The graph around ${selected.node.name}`, ownsScroll: true, onActivate });
  const filters = h("div", { class: "chips filters", role: "group", "aria-label": "Labels to draw" });
  const extent = h("span", { class: "hint" });
  const fault = h("p", { class: "fault", role: "alert" });
  const details = h("aside", { class: "panel inspector", "aria-label": "The selected node" });
  let drawn = new Set();
  let latest;
  let cards;

  function filterButton([label, shown]) {
    function onclick() {
      if (!map.hiddenLabels.delete(label)) map.hiddenLabels.add(label);
      draw(centreId, false);
      [...filters.children].find((chip) => chip.dataset.label === label)?.focus();
    }
    return button({ "aria-pressed": shown, "data-label": label, onclick }, glyph(label), heading(label));
  }

  function draw(focus, hold) {
    const frame = canvas.element.getBoundingClientRect();
    const graph = map.graph(selected.node.id, { oneSided: isNarrow(frame.width) });
    cards ??= cardsFor(graph, frame);
    canvas.draw(layOut(graph, { cards }), { focus, hold });
    const ids = graph.nodes.map((node) => node.id);
    if (hold) canvas.reveal([...ids.filter((id) => !drawn.has(id)), focus]);
    drawn = new Set(ids);
    const { id } = selected.node;
    const open = [...map.expanded].filter((other) => other !== centreId);
    amend({ open, hide: [...map.hiddenLabels], selected: id !== centreId && id });
    replace(filters, [...graph.labels].sort().map(filterButton));
    const rest = graph.undrawn ? `${count(graph.undrawn, "more connection")} not drawn` : "select one to expand it";
    extent.textContent = `${count(graph.nodes.filter((node) => !node.more).length, "node")} · ${rest}`;
    fault.textContent = graph.full
      ? `At most ${MAX_NODES} nodes are drawn. Collapse one, hide a label, or centre on another.`
      : "";
  }

  function describe() {
    const { id } = selected.node;
    function onToggle() {
      if (!map.expanded.delete(id)) map.expanded.add(id);
      draw(id, true);
      describe();
      details.querySelector("#toggle-node").focus();
    }
    replace(details, inspector(selected, map, { isCentre: id === centreId, onToggle })).scrollTop = 0;
  }

  async function showMore(group) {
    await map.fetchUpTo(group, group.shown + MORE_PER_CLICK);
    group.shown = Math.min(group.shown + MORE_PER_CLICK, group.neighbours.length);
    keep("shown", map.shown());
    draw(group.owner, true);
  }

  async function select({ id }) {
    latest = id;
    const hood = await map.load(id);
    if (latest !== id) return;
    const collapse = hood === selected && id !== centreId && map.expanded.has(id);
    if (collapse) map.expanded.delete(id);
    else map.expanded.add(id);
    selected = hood;
    draw(id, true);
    describe();
  }

  async function onActivate(node) {
    try {
      await (node.more ? showMore(node.more) : select(node));
      announce(`${selected.node.name}. ${extent.textContent}`);
    } catch (error) {
      fault.textContent = error.message;
    }
  }

  describe();
  const footer = h("div", { class: "canvas-bar" }, extent, canvas.zoom);
  const stage = h("section", { class: "panel stage" }, h("header", {}, filters), canvas.element, fault, footer);
  return {
    title: selected.node.name,
    element: h("div", { class: "neighbourhood" }, stage, details),
    mounted() {
      // The filters take their room first, so that the graph is fitted to what is left.
      replace(filters, [...map.graph().labels].map(filterButton));
      draw(selected.node.id, false);
    },
  };
}
