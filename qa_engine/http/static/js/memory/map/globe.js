// The map as a thing to turn, zoom and point at. It is painted only while something changes.
import { h } from "../../dom.js";
import { iconButton } from "../../icons.js";
import { createPainter } from "./painter.js";

const HOME = { yaw: 0.15, pitch: 0.15, zoom: 1, target: { x: 0, y: 0, z: 0 } };
const ZOOM = { min: 0.5, max: 14, step: 1.3 };
const TURN = { perPixel: 0.006, perKey: 0.12, perMs: 0.00007 };
const FLIGHT_MS = 550;
const DRAG_THRESHOLD = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const between = (from, to, share) => from + (to - from) * share;

/** The camera's target and zoom that take in just these nodes. */
function framing(nodes) {
  const mean = (axis) => nodes.reduce((sum, node) => sum + node[axis], 0) / nodes.length;
  const target = { x: mean("x"), y: mean("y"), z: mean("z") };
  const reach = Math.max(...nodes.map(({ x, y, z }) => Math.hypot(x - target.x, y - target.y, z - target.z)));
  return { target, zoom: clamp(0.7 / reach, 1, ZOOM.max * 0.7) };
}

/** `onSelect` hears the node that was clicked, or undefined for none. `signal` ends it all. */
export function createGlobe({ nodes, edges, label, onSelect, signal }) {
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  const canvas = h("canvas", { tabindex: 0, role: "img", "aria-label": `${label} The arrow keys turn it.`, onkeydown });
  const painter = createPainter(canvas, nodes, edges);
  const camera = { ...HOME };
  const marks = { lit: null, selected: null, pointed: null };
  const pointers = new Map();
  const pause = iconButton("pause", "Stop turning", () => spin(false));
  const play = iconButton("play", "Turn slowly", () => spin(true));
  let spinning = false;
  let flight;
  let dragged = false;
  let waiting = false;
  let lastFrame;

  function frame(now) {
    waiting = false;
    if (signal.aborted) return;
    if (spinning && !marks.pointed) camera.yaw += TURN.perMs * Math.min(100, now - (lastFrame ?? now));
    lastFrame = now;
    if (flight) fly(now);
    painter.paint(camera, marks);
    if (spinning || flight) repaint();
  }

  function repaint() {
    if (!waiting) requestAnimationFrame(frame);
    waiting = true;
  }

  function fly(now) {
    const { from, to } = flight;
    const done = stillness.matches ? 1 : Math.min(1, (now - (flight.start ??= now)) / FLIGHT_MS);
    const share = 1 - (1 - done) ** 3;
    camera.zoom = between(from.zoom, to.zoom, share);
    camera.target = Object.fromEntries(
      [..."xyz"].map((axis) => [axis, between(from.target[axis], to.target[axis], share)]),
    );
    if (done === 1) flight = null;
  }

  function flyTo(to) {
    flight = { from: { ...camera }, to };
    repaint();
  }

  function spin(on) {
    const hadFocus = [pause, play].includes(document.activeElement);
    [spinning, pause.hidden, play.hidden] = [on, !on, on];
    if (hadFocus) (on ? pause : play).focus();
    repaint();
  }

  function turn(across, down) {
    camera.yaw -= across;
    camera.pitch = clamp(camera.pitch + down, -Math.PI / 2, Math.PI / 2);
    spin(false);
  }

  function zoomBy(factor) {
    camera.zoom = clamp(camera.zoom * factor, ZOOM.min, ZOOM.max);
    repaint();
  }

  const actions = {
    "+": () => zoomBy(ZOOM.step),
    "-": () => zoomBy(1 / ZOOM.step),
    0: () => flyTo(HOME),
    Escape: () => onSelect(),
  };

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key === "=" ? "+" : event.key];
    if (event.key in ARROWS) turn(...ARROWS[event.key].map((way) => way * TURN.perKey));
    else if (action) action();
    else return;
    event.preventDefault();
  }

  function point(node) {
    if (node === marks.pointed) return;
    marks.pointed = node;
    canvas.classList.toggle("pointing", Boolean(node));
    repaint();
  }

  function onpointermove(event) {
    const before = pointers.get(event.pointerId);
    if (!before) return point(painter.nodeAt(event.offsetX, event.offsetY));
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!dragged && apart(event, before) < DRAG_THRESHOLD) return;
    dragged = true;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    if (other) zoomBy(apart(event, other) / (apart(before, other) || 1));
    else turn((event.clientX - before.clientX) * TURN.perPixel, (event.clientY - before.clientY) * TURN.perPixel);
  }

  function onpointerdown(event) {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    dragged = false;
  }

  function onwheel(event) {
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 220));
  }

  canvas.addEventListener("pointerdown", onpointerdown);
  canvas.addEventListener("pointermove", onpointermove);
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("click", (event) => dragged || onSelect(painter.nodeAt(event.offsetX, event.offsetY)));
  canvas.addEventListener("wheel", onwheel, { passive: false });

  function recolour() {
    painter.recolour();
    repaint();
  }

  function mounted() {
    const [resizes, themes] = [new ResizeObserver(repaint), new MutationObserver(recolour)];
    resizes.observe(canvas);
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    signal.addEventListener("abort", () => [resizes, themes].forEach((observer) => observer.disconnect()));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour, { signal });
    stillness.addEventListener("change", () => spin(false), { signal });
    recolour();
    spin(!stillness.matches);
  }

  /** Lights these nodes around the selected one, and flies to them; with none, shows all alike. */
  function light(selected, lit) {
    Object.assign(marks, { selected, lit: selected ? new Set(lit) : null });
    flyTo(selected ? framing(lit) : HOME);
  }

  const controls = h(
    "div",
    { class: "zoom" },
    pause,
    play,
    iconButton("minus", "Zoom out", actions["-"]),
    iconButton("plus", "Zoom in", actions["+"]),
    iconButton("fit", "Fit the whole map", actions[0]),
  );
  return { element: h("div", { class: "globe" }, canvas), controls, mounted, light };
}
