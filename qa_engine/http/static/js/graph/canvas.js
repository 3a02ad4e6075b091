// Draws a laid-out graph. It is one tab stop: the arrow keys move between nodes, and + - 0 zoom.
import { button, h, replace, svg } from "../dom.js";
import { iconButton } from "../icons.js";
import { shape, tinted } from "../labels.js";
import { edgeKey } from "./layout.js";
import { CAPTION_LINE_HEIGHT, CARD, kindOf } from "./measure.js";
import { createViewport } from "./viewport.js";

const ZOOM_STEP = 1.25;
export const READABLE_SCALE = 0.7;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let canvasesMade = 0;

const edgeClasses = (edge) => [edge.inferred && "inferred", edge.type === "SUPERSEDES" && "supersedes"];
const corner = ({ x, y, width, height }) => `translate(${x - width / 2} ${y - height / 2})`;

function drawCard(card) {
  const { node, width, height, lines } = card;
  const top = (height - CARD.kindHeight - lines.length * CARD.lineHeight) / 2;
  const group = svg(
    "g",
    {
      class: ["card", node.emphasis && "emphasis", node.more && "more", node.superseded && "superseded"],
      transform: corner(card),
      role: "button",
      tabindex: -1,
      "data-id": node.id,
      "aria-label": `${kindOf(node)}: ${node.name}`,
    },
    svg("title", {}, node.name),
    svg("rect", { width, height, rx: 9 }),
    shape(node.label, { transform: `translate(17 ${height / 2})` }),
    svg("text", { class: "kind", x: CARD.textLeft, y: top + 10.5 }, kindOf(node)),
    lines.map((line, index) =>
      svg("text", { class: "name", x: CARD.textLeft, y: top + CARD.kindHeight + 12 + index * CARD.lineHeight }, line),
    ),
  );
  return tinted(group, node.label);
}

function drawCaption(caption) {
  const { edges, width, height, lines } = caption;
  const notes = new Set(edges.flatMap((edge) => [edge.reason, edge.inferred && `Inferred: ${edge.inferred}`]));
  return svg(
    "g",
    { class: ["caption", ...edgeClasses(edges[0])], transform: corner(caption) },
    svg("title", {}, [edges[0].type, ...notes].filter(Boolean).join("\n")),
    svg("rect", { width, height, rx: 9 }),
    lines.map((line, index) => svg("text", { x: width / 2, y: 13.2 + index * CAPTION_LINE_HEIGHT }, line)),
  );
}

/** The card that an arrow key leads to: the nearest that way, with sideways distance counting extra. */
function neighbourOf(from, cards, [dx, dy]) {
  const ahead = (card) => (card.x - from.x) * dx + (card.y - from.y) * dy;
  const cost = (card) => ahead(card) + 3 * Math.abs((card.x - from.x) * dy + (card.y - from.y) * dx);
  return cards.filter((card) => ahead(card) > 1).sort((a, b) => cost(a) - cost(b))[0];
}

export function createCanvas({ label, onActivate, ownsScroll = false }) {
  const markerId = `arrow-${canvasesMade++}`;
  const markers = ["plain", "lit", "supersedes"].map((kind) =>
    svg(
      "marker",
      {
        id: `${markerId}-${kind}`,
        class: kind,
        viewBox: "0 0 10 10",
        refX: 8,
        refY: 5,
        orient: "auto",
        markerWidth: 9,
        markerHeight: 9,
        markerUnits: "userSpaceOnUse",
      },
      svg("path", { d: "M0 .5 10 5 0 9.5Z" }),
    ),
  );
  const scene = svg("g", { class: "scene" });
  const surface = svg(
    "svg",
    { class: "surface", role: "group", "aria-label": `${label}. Arrow keys move between nodes.`, onkeydown },
    svg("defs", {}, markers),
    scene,
  );
  const viewport = createViewport(surface, scene, { ownsScroll, onMove });
  const actions = {
    "+": () => viewport.zoomBy(ZOOM_STEP),
    "-": () => viewport.zoomBy(1 / ZOOM_STEP),
    0: () => viewport.fit(drawing),
  };
  const zoom = h(
    "div",
    { class: "zoom" },
    iconButton("minus", "Zoom out", actions["-"]),
    iconButton("plus", "Zoom in", actions["+"]),
    iconButton("fit", "Fit the whole graph", actions[0]),
  );
  const outOfView = button({ class: "out-of-view", hidden: true, onclick: actions[0] }, "Part is out of view. Fit all");
  const frame = h("div", { class: ["canvas", ownsScroll && "owns-scroll"] }, surface, outOfView);
  let drawing = { cards: [], captions: [], lines: [] };

  const cardOf = (id) => drawing.cards.find((card) => card.node.id === id);

  function onMove(sides) {
    frame.dataset.beyond = sides.join(" ");
    outOfView.hidden = !sides.length;
  }

  function onkeydown(event) {
    const card = cardOf(event.target.dataset.id);
    if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key === "=" ? "+" : event.key];
    if (event.key in ARROWS)
      neighbourOf(card, drawing.cards, ARROWS[event.key])?.element.focus({ preventScroll: true });
    else if (event.key === "Enter" || event.key === " ") onActivate(card.node);
    else if (action) action();
    else return;
    event.preventDefault();
  }

  /** Lights the nodes and edges of `path` ({ids, keys}) and dims the rest; with null, shows all alike. */
  function light(path) {
    scene.classList.toggle("dimmed", Boolean(path));
    const onPath = (edge) => Boolean(path?.keys.has(edgeKey(edge)));
    for (const { node, element } of drawing.cards) element.classList.toggle("lit", Boolean(path?.ids.has(node.id)));
    for (const { edges, element } of drawing.captions) element.classList.toggle("lit", edges.some(onPath));
    for (const { edge, element } of drawing.lines) {
      const lit = element.classList.toggle("lit", onPath(edge));
      const kind = edge.type === "SUPERSEDES" ? "supersedes" : lit ? "lit" : "plain";
      element.setAttribute("marker-end", `url(#${markerId}-${kind})`);
      // Lines of a bundle lie on one another, so the lit one goes on top.
      if (lit) element.parentNode.append(element);
    }
  }

  function lightAround({ node }) {
    const edges = drawing.lines
      .map(({ edge }) => edge)
      .filter((edge) => edge.start === node.id || edge.end === node.id);
    light({
      ids: new Set([node.id, ...edges.flatMap((edge) => [edge.start, edge.end])]),
      keys: new Set(edges.map(edgeKey)),
    });
  }

  function wire(card) {
    card.element = drawCard(card);
    card.element.addEventListener("click", () => onActivate(card.node));
    card.element.addEventListener(
      "pointermove",
      (event) => event.pointerType === "mouse" && !event.buttons && lightAround(card),
    );
    card.element.addEventListener("pointerleave", () => light(null));
    card.element.addEventListener("focus", () => {
      for (const other of drawing.cards) other.element.tabIndex = other === card ? 0 : -1;
      if (card.element.matches(":focus-visible")) viewport.reveal(card);
    });
    return card.element;
  }

  /** Draws anew, around the node `focus`. With `hold`, that node stays where it was on the screen. */
  function draw(next, { focus, hold = false } = {}) {
    const before = cardOf(focus);
    const hadFocus = scene.contains(document.activeElement);
    drawing = next;
    viewport.resize(next);
    for (const line of next.lines) {
      line.element = svg("path", {
        class: ["line", ...edgeClasses(line.edge)],
        d: line.path,
        "data-type": line.edge.type,
      });
    }
    for (const caption of next.captions) caption.element = drawCaption(caption);
    const layer = (parts) =>
      svg(
        "g",
        { "aria-hidden": true },
        parts.map((part) => part.element),
      );
    replace(scene, layer(next.lines), layer(next.captions), next.cards.map(wire));
    light(null);

    const card = cardOf(focus) ?? next.cards[0];
    card.element.tabIndex = 0;
    if (hold && before) viewport.slide(before.x - card.x, before.y - card.y);
    else viewport.fit(next, READABLE_SCALE, card);
    if (hadFocus) card.element.focus({ preventScroll: true });
  }

  /** Pans so that these nodes are in view, the last of them for certain. */
  function reveal(ids) {
    ids.map(cardOf).filter(Boolean).forEach(viewport.reveal);
  }

  return { element: frame, zoom, draw, light, reveal };
}
