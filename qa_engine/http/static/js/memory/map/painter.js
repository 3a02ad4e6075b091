// Paints the map on a 2D canvas, far nodes first. Each kind of node is painted once, and copied from then on.
import { h } from "../../dom.js";
import { outlineOf } from "../../labels.js";
import { KINDS } from "./kinds.js";

const EYE = 3.4; // its distance from the middle, in radii of the ball
const CROWD = 300;
const SPRITES = { small: 24, large: 72 }; // in pixels; shrinking a large one to a dot is slow and jagged
const LABEL = { most: 14, letters: 38, height: 19 };
const INKS = ["text", "panel", "line", "accent", "supersedes"];

/** A canvas knows no custom properties, so an element in the page works each colour out. */
function readColours(canvas) {
  const probe = canvas.parentElement.appendChild(h("span"));
  const colourOf = (name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const colours = [
    ...INKS.map((ink) => [ink, colourOf(ink)]),
    ...Object.keys(KINDS).map((kind) => [kind, colourOf(`map-${kind}`)]),
  ];
  probe.remove();
  return Object.fromEntries(colours);
}

function sprite({ label, hollow }, colour, ground, size) {
  const pen = h("canvas", { width: size, height: size }).getContext("2d");
  const outline = new Path2D(outlineOf(label));
  pen.setTransform(size / 20, 0, 0, size / 20, size / 2, size / 2);
  Object.assign(pen, { lineJoin: "round", lineWidth: 2, strokeStyle: colour, fillStyle: hollow ? ground : colour });
  pen.fill(outline);
  pen.stroke(outline);
  return pen.canvas;
}

/** `nodes` have a `kind`, a `name` and a place in the unit ball. Painting gives each its `screen` place. */
export function createPainter(canvas, nodes, edges) {
  const pen = canvas.getContext("2d");
  const byDepth = [...nodes];
  const replacements = edges.filter(([, type]) => type === "SUPERSEDES");
  const others = edges.filter(([, type]) => type !== "SUPERSEDES");
  const lessons = nodes.filter((node) => node.kind === "lesson");
  const nodeSize = Math.max(7, Math.min(19, 64 / nodes.length ** 0.29));
  const isCrowded = nodes.length > CROWD;
  const font = `500 12px ${getComputedStyle(document.body).fontFamily}`;
  let colours;
  let sprites;
  for (const node of nodes) node.screen = { x: 0, y: 0, depth: 0, size: 0 };

  function recolour() {
    colours = readColours(canvas);
    const inBothSizes = (kind) =>
      Object.values(SPRITES).map((size) => sprite(KINDS[kind], colours[kind], colours.panel, size));
    sprites = new Map(Object.keys(KINDS).map((kind) => [kind, inBothSizes(kind)]));
  }

  function project({ yaw, pitch, zoom, target }, width, height) {
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
    const radius = 0.47 * Math.min(width, height) * zoom;
    for (const node of nodes) {
      const [x, y, z] = [node.x - target.x, node.y - target.y, node.z - target.z];
      const away = z * cosYaw - x * sinYaw;
      const depth = y * sinPitch + away * cosPitch;
      const nearness = EYE / (EYE + depth);
      node.screen.x = width / 2 + (x * cosYaw + z * sinYaw) * nearness * radius;
      node.screen.y = height / 2 + (y * cosPitch - away * sinPitch) * nearness * radius;
      node.screen.depth = depth;
      node.screen.size = Math.min(34, nodeSize * KINDS[node.kind].size * nearness * Math.sqrt(zoom));
    }
    byDepth.sort((a, b) => b.screen.depth - a.screen.depth);
  }

  // One stroke for each line is much faster than one path of them all, whose crossings must be worked out.
  function strokeEdges(some, ink, alpha, width) {
    Object.assign(pen, { strokeStyle: colours[ink], globalAlpha: alpha, lineWidth: width });
    for (const [start, , end] of some) {
      pen.beginPath();
      pen.moveTo(nodes[start].screen.x, nodes[start].screen.y);
      pen.lineTo(nodes[end].screen.x, nodes[end].screen.y);
      pen.stroke();
    }
  }

  function stamp({ kind, screen: { x, y, size } }, alpha) {
    pen.globalAlpha = alpha;
    const [small, large] = sprites.get(kind);
    pen.drawImage(size * devicePixelRatio > SPRITES.small ? large : small, x - size / 2, y - size / 2, size, size);
  }

  /** In the order given, passing over a name that would cover another. */
  function writeNames(wanted, width, height) {
    Object.assign(pen, { font, textBaseline: "middle" });
    const boxes = [];
    for (const { name, screen } of wanted) {
      if (boxes.length === LABEL.most) break;
      if (screen.x < 0 || screen.x > width || screen.y < 0 || screen.y > height) continue;
      const letters = [...name.replace(/\s+/g, " ")];
      const text =
        letters.length > LABEL.letters ? `${letters.slice(0, LABEL.letters - 1).join("")}…` : letters.join("");
      const room = pen.measureText(text).width + 12;
      const box = {
        x: Math.max(2, Math.min(width - room - 2, screen.x - room / 2)),
        y: screen.y + screen.size / 2 + 3,
        room,
      };
      if (
        boxes.some(
          ({ x, y, room: taken }) => Math.abs(y - box.y) <= LABEL.height && x < box.x + room && box.x < x + taken,
        )
      )
        continue;
      boxes.push(box);
      Object.assign(pen, { globalAlpha: 0.85, fillStyle: colours.panel });
      pen.beginPath();
      pen.roundRect(box.x, box.y, room, LABEL.height, 6);
      pen.fill();
      Object.assign(pen, { globalAlpha: 1, fillStyle: colours.text });
      pen.fillText(text, box.x + 6, box.y + LABEL.height / 2 + 0.5);
    }
  }

  function ring({ screen: { x, y, size } }) {
    Object.assign(pen, { globalAlpha: 1, strokeStyle: colours.accent, lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, size / 2 + 4, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** `lit` is a set of nodes, or null to show all alike. */
  function paint(camera, { lit, selected, pointed }) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixels = [width, height].map((length) => Math.round(length * Math.min(2, devicePixelRatio)));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    pen.setTransform(pixels[0] / width, 0, 0, pixels[1] / height, 0, 0);
    pen.clearRect(0, 0, width, height);
    project(camera, width, height);

    const faded = lit ? 0.2 : 1;
    strokeEdges(others, "line", 0.5 * faded, isCrowded ? 0.5 : 1.2);
    strokeEdges(replacements, "supersedes", 0.16 * faded, 6);
    strokeEdges(replacements, "supersedes", faded, 1.6);
    for (const node of byDepth) stamp(node, faded * Math.max(0.3, Math.min(1, 0.8 - 0.5 * node.screen.depth)));
    if (lit) {
      const isLit = ([start, , end]) => lit.has(nodes[start]) && lit.has(nodes[end]);
      strokeEdges(others.filter(isLit), "accent", 0.8, 1.3);
      strokeEdges(replacements.filter(isLit), "supersedes", 1, 2.4);
      for (const node of byDepth) if (lit.has(node)) stamp(node, 1);
    }
    const marked = [...new Set([pointed, selected])].filter(Boolean);
    marked.forEach(ring);
    const named = lit ?? (lessons.length ? lessons : nodes).filter((node) => !isCrowded || node.screen.depth < 0);
    writeNames([...marked, ...named], width, height);
  }

  /** The node at a point of the canvas. Where several are, the nearest to the eye. */
  const nodeAt = (x, y) =>
    byDepth.findLast(({ screen }) => Math.hypot(screen.x - x, screen.y - y) < screen.size / 2 + 4);

  return { paint, recolour, nodeAt };
}
