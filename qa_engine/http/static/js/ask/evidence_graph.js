import { button, h, replace } from "../dom.js";
import { number } from "../format.js";
import { createCanvas, READABLE_SCALE } from "../graph/canvas.js";
import { edgeKey } from "../graph/layout.js";
import { MARGIN } from "../graph/viewport.js";
import { iconButton } from "../icons.js";
import { routeTo } from "../labels.js";
import { keep, kept } from "../place.js";
import { go } from "../route.js";
import { COMFORTABLE_SCALE, drawSheet, sheetEnd, subjectOf, withGaps } from "./sheets.js";

const HEIGHT = { min: 220, roomy: 440, max: 680, page: 380, tall: 860 };
// A drawing that can be panned takes every touch, so some of the page must stay in reach around it.
const MOST_OF_THE_SCREEN = 0.7;

/** The evidence as a graph. `point(index)` lights one item's path, turning to its sheet; `point(null)` lets go. */
export function evidenceGraph({ answers: items, reading, offset = 0 }) {
  const canvas = createCanvas({ label: "The evidence as a graph", onActivate });
  const range = h("span", { "aria-live": "polite" });
  const previous = iconButton("left", "Earlier items", () => turnTo(current - 1));
  const next = iconButton("right", "Later items", () => turnTo(current + 1));
  const pager = h("div", { class: "pager", hidden: true }, previous, range, next);
  const hint = h("span", { class: "hint" }, "Select a node to open it");
  const fold = button({ class: "quiet", hidden: true, onclick: () => turnTo(current) }, "Fold again");
  const element = h("div", {}, canvas.element, h("div", { class: "canvas-bar" }, hint, fold, canvas.zoom));
  let frame;
  let starts;
  let current = 0;
  let sheet;

  /** Sheets are found in order, and only as far as they are needed. */
  function boundary(index) {
    while (starts.length <= index) starts.push(sheetEnd(items, starts.at(-1), reading, frame));
    return starts[index];
  }

  function onActivate(node) {
    if (node.more && !node.owner) return turnTo(current, true);
    const route = node.owner ? { view: "explore", node: node.owner.id } : routeTo(node);
    if (!route) return;
    keep("sheet", [current, !fold.hidden]);
    go(route);
  }

  function turnTo(index, unfolded = false) {
    show(index, unfolded);
    keep("sheet", [current, !fold.hidden]);
  }

  function show(index, unfolded = false) {
    if (index < 0 || boundary(index) >= items.length) return;
    current = index;
    const [start, end] = [boundary(index), boundary(index + 1)];
    const paged = end - start < items.length;
    const [first, last] = [offset + start + 1, offset + end].map(number);
    replace(range, first === last ? `Item ${last}` : `Items ${first}–${last}`);
    fold.hidden = !unfolded;
    previous.setAttribute("aria-disabled", start === 0);
    next.setAttribute("aria-disabled", end === items.length);
    pager.hidden = !paged;

    const drawIn = (room) => drawSheet(items.slice(start, end), reading, room, unfolded);
    let room = frame;
    sheet = drawIn(room);
    // A lone item has no list to stay beside, so its drawing may run on down the page.
    if (items.length === 1 && sheet?.scale < COMFORTABLE_SCALE) {
      room = { ...frame, height: HEIGHT.tall };
      sheet = drawIn(room);
      if (sheet.scale < READABLE_SCALE) room.height = Math.min(room.height, innerHeight * MOST_OF_THE_SCREEN);
    }
    if (!sheet) return;
    // With several sheets the height stays put, or the page would jump under the pointer.
    const needed = paged ? frame.height : sheet.drawing.height * Math.max(sheet.scale, COMFORTABLE_SCALE) + 3 * MARGIN;
    canvas.element.style.height = `${Math.max(HEIGHT.min, Math.min(room.height, needed))}px`;
    canvas.draw(sheet.drawing, { focus: subjectOf(items[start]) });
  }

  function point(index) {
    if (!frame || !element.clientWidth) return;
    if (index == null) return canvas.light(null);
    let holder = 0;
    while (boundary(holder + 1) <= index) holder++;
    if (holder !== current) show(holder);
    if (!sheet) return;
    const { nodes, edges } = withGaps(items[index].evidence);
    const drawn = (edge) => edgeKey({ ...edge, start: sheet.standIn(edge.start), end: sheet.standIn(edge.end) });
    canvas.light({ ids: new Set(nodes.map((node) => sheet.standIn(node.id))), keys: new Set(edges.map(drawn)) });
  }

  function fitToWidth() {
    const width = element.clientWidth;
    if (!width || width === frame?.width) return;
    frame = { width, height: Math.max(HEIGHT.roomy, Math.min(HEIGHT.max, innerHeight - HEIGHT.page)) };
    starts = [0];
    show(0);
    if (kept("sheet")) show(...kept("sheet"));
  }

  // Drawing changes the element's height, which an observer may not do within its own callback.
  new ResizeObserver(() => requestAnimationFrame(fitToWidth)).observe(element);
  return { element, pager, point, mounted: fitToWidth };
}
