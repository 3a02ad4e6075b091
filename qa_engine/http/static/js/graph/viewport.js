// Pan and zoom by mouse, wheel and touch.

const SCALE = { min: 0.1, max: 2.5, natural: 1.08 };
const DRAG_THRESHOLD = 5;
const NARROW_FRAME = 520;
export const MARGIN = 20;

export const isNarrow = (width) => width < NARROW_FRAME;

/** The scale at which a drawing just fits a frame; a small one is not blown up. */
export function fitScale(drawing, frame) {
  return Math.min(
    SCALE.natural,
    (frame.width - 2 * MARGIN) / drawing.width,
    (frame.height - 2 * MARGIN) / drawing.height,
  );
}

/**
 * With `ownsScroll` the wheel zooms; otherwise it scrolls the page unless Ctrl is held.
 * `onMove(sides)` hears on which sides the drawing runs out of the frame.
 */
export function createViewport(surface, scene, { ownsScroll, onMove }) {
  const view = { x: 0, y: 0, scale: 1 };
  const pointers = new Map();
  let dragged = false;
  let bounds = { width: 0, height: 0 };

  const frame = () => surface.getBoundingClientRect();

  function panBy(dx, dy) {
    view.x += dx;
    view.y += dy;
    scene.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    const beyond = {
      left: -view.x,
      top: -view.y,
      right: view.x + bounds.width * view.scale - frame().width,
      bottom: view.y + bounds.height * view.scale - frame().height,
    };
    onMove(Object.keys(beyond).filter((side) => beyond[side] > 1));
  }

  function zoomBy(factor, x = frame().width / 2, y = frame().height / 2) {
    const ratio = Math.max(SCALE.min, Math.min(SCALE.max, view.scale * factor)) / view.scale;
    view.scale *= ratio;
    panBy((x - view.x) * (ratio - 1) * -1, (y - view.y) * (ratio - 1) * -1);
  }

  /** Shows all of the drawing or, where that would be smaller than `minScale`, the part around `focus`. */
  function fit(drawing, minScale = SCALE.min, focus = { x: 0, y: 0 }) {
    const { width, height } = frame();
    const scale = Math.max(minScale, fitScale(drawing, { width, height }));
    const offset = (room, size, at) => {
      const slack = room - size * scale;
      return slack >= 0 ? slack / 2 : Math.min(MARGIN, Math.max(slack - MARGIN, room / 2 - at * scale));
    };
    Object.assign(view, {
      scale,
      x: offset(width, drawing.width, focus.x),
      y: offset(height, drawing.height, focus.y),
    });
    panBy(0, 0);
  }

  /** Pans just far enough to bring a box, given by its centre, into view. */
  function reveal(box) {
    const shift = (room, start, centre, size) => {
      const [low, high] = [-1, 1].map((side) => start + (centre + (side * size) / 2) * view.scale);
      return Math.max(0, MARGIN - low) + Math.min(0, room - MARGIN - high);
    };
    panBy(shift(frame().width, view.x, box.x, box.width), shift(frame().height, view.y, box.y, box.height));
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, event);
    dragged = false;
  });
  surface.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before || !event.buttons) return;
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!dragged && apart(event, before) < DRAG_THRESHOLD) return;
    dragged = true;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    if (other)
      zoomBy(apart(event, other) / (apart(before, other) || 1), other.clientX - frame().x, other.clientY - frame().y);
    else panBy(event.clientX - before.clientX, event.clientY - before.clientY);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    surface.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // The click that ends a drag must not open the node under the pointer.
  surface.addEventListener("click", (event) => dragged && event.stopPropagation(), { capture: true });
  surface.addEventListener(
    "wheel",
    (event) => {
      if (!ownsScroll && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const delta = Math.max(-40, Math.min(40, event.deltaY));
      zoomBy(Math.exp(-delta / 220), event.clientX - frame().x, event.clientY - frame().y);
    },
    { passive: false },
  );

  return {
    resize: (drawing) => (bounds = drawing),
    fit,
    reveal,
    zoomBy,
    slide: (dx, dy) => panBy(dx * view.scale, dy * view.scale),
  };
}
