// The whole memory as one map, beside a list from which to choose a lesson.
import { get } from "../../api.js";
import { announce, button, h, replace, svg } from "../../dom.js";
import { count, counted, heading, number } from "../../format.js";
import { outlineOf, routeTo } from "../../labels.js";
import { amend, link } from "../../route.js";
import { badge } from "../../widgets.js";
import { nothingYet } from "../parts.js";
import { litBy } from "./evidence.js";
import { createGlobe } from "./globe.js";
import { kindOf, KINDS } from "./kinds.js";
import { placeInSpace } from "./layout.js";

const ORDER = Object.keys(KINDS);
const TONES = { verified: "good", passed: "good", current: "good", contested: "bad", failed: "bad" };

function key(kind) {
  const outline = svg("path", { class: ["shape", KINDS[kind].hollow && "hollow"], d: outlineOf(KINDS[kind].label) });
  const element = svg("svg", { class: "glyph", viewBox: "-9 -9 18 18", "aria-hidden": true }, outline);
  element.style.setProperty("--tint", `var(--map-${kind})`);
  return element;
}

function legend(nodes, edges) {
  const kinds = Map.groupBy(nodes, (node) => node.kind);
  const entry = (mark, title, total) => h("li", {}, mark, title, " ", h("small", {}, number(total)));
  const replacements = edges.filter(([, type]) => type === "SUPERSEDES").length;
  return h(
    "ul",
    { class: "legend", "aria-label": "What is drawn" },
    ORDER.filter((kind) => kinds.has(kind)).map((kind) => entry(key(kind), KINDS[kind].title, kinds.get(kind).length)),
    replacements > 0 && entry(h("span", { class: "lit-line" }), "Supersedes", replacements),
  );
}

function leftOut({ nodes, older, never_drawn: neverDrawn }) {
  const list = (totals) =>
    Object.entries(totals)
      .map(([label, total]) => counted(total, label))
      .join(", ");
  return [
    list(older)
      ? `The newest ${count(nodes.length, "node")}. Left out as older: ${list(older)}.`
      : `${count(nodes.length, "node")}.`,
    list(neverDrawn) && `Never drawn: ${list(neverDrawn)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function choices(nodes, select) {
  const row = (node) => h("li", {}, button({ onclick: () => select(node) }, key(node.kind), h("bdi", {}, node.name)));
  return h("ul", { class: "choices" }, nodes.map(row));
}

function overview(nodes, select) {
  const lessons = nodes.filter((node) => node.kind === "lesson").sort((a, b) => a.name.localeCompare(b.name));
  const list = (tab) => link({ view: "memory", tab }, {}, tab);
  return [
    h("h2", { tabindex: -1 }, "Lessons"),
    h(
      "p",
      { class: "hint" },
      lessons.length
        ? "Select one to light the evidence behind it."
        : "There are none yet. Select any node to light its neighbours.",
    ),
    h(
      "p",
      { class: "hint" },
      "All of this is also text, in the lists of ",
      list("memories"),
      ", ",
      list("lessons"),
      ", ",
      list("handoffs"),
      " and ",
      list("sessions"),
      ".",
    ),
    choices(lessons, select),
  ];
}

function details(node, lit, select) {
  const others = Map.groupBy(
    lit.filter((other) => other !== node),
    (other) => other.kind,
  );
  return [
    button({ class: "quiet back", onclick: () => select() }, "‹ The whole map"),
    h(
      "p",
      { class: "eyebrow" },
      key(node.kind),
      heading(node.label),
      node.status && badge(heading(node.status), TONES[node.status]),
    ),
    h("h2", { tabindex: -1 }, h("bdi", {}, node.name)),
    link(routeTo(node), { class: "small-link" }, "Open it"),
    node.undrawn > 0 &&
      h("p", { class: "hint" }, `${count(node.undrawn, "node")} that it points at did not fit on the map.`),
    ORDER.filter((kind) => others.has(kind)).map((kind) => [
      h("h3", {}, `${KINDS[kind].title} · ${number(others.get(kind).length)}`),
      choices(others.get(kind), select),
    ]),
  ];
}

export async function map(route, signal) {
  const found = await get("explore/memory", {}, { signal });
  if (!found.nodes.length) {
    const text = "Memories, attempts and lessons appear here as one map.";
    return { element: nothingYet("Nothing to map yet", text, 'qa remember "We use Hono" --key web-framework') };
  }
  const { edges } = found;
  const places = placeInSpace(found.nodes.length, edges);
  const nodes = found.nodes.map((node, position) => ({ ...node, ...places[position], position, kind: kindOf(node) }));
  const globe = createGlobe({ nodes, edges, label: "A map of the memory.", onSelect: select, signal });
  const side = h("aside", { class: "panel map-side", "aria-label": "The selection" });

  function select(node) {
    const hadFocus = side.contains(document.activeElement);
    const lit = node ? [...litBy(node.position, found)].map((position) => nodes[position]) : [];
    globe.light(node, lit);
    amend({ node: node?.id });
    replace(side, node ? details(node, lit, select) : overview(nodes, select)).scrollTop = 0;
    if (hadFocus) side.querySelector("h2").focus({ preventScroll: true });
    if (node) announce(`${node.name}. ${count(lit.length - 1, "other node")} lit.`);
  }

  function mounted() {
    const named = nodes.find(({ id }) => id === route.node);
    globe.mounted();
    select(named);
    if (route.node && !named) side.prepend(h("p", { class: "fault" }, "What the address names is not on the map."));
  }

  const footer = h("div", { class: "canvas-bar" }, h("span", { class: "hint" }, leftOut(found)), globe.controls);
  const stage = h("section", { class: "panel stage" }, h("header", {}, legend(nodes, edges)), globe.element, footer);
  return { element: h("div", { class: "neighbourhood memory-map" }, stage, side), mounted };
}
