// A number over time. The drawing stretches to its frame, and its labels are plain elements placed in per cent.
import { h, replace, svg } from "../dom.js";
import { number } from "../format.js";

const MOST_DOTS = 40;
const LABELS_ACROSS = 5;

/** Round steps that take in zero and all the values. */
function gridOf(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 4;
  const steps = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough)));
  const step = Math.max(
    steps.find((each) => each >= rough),
    values.every(Number.isInteger) ? 1 : 0,
  );
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(2, last - first + 1) }, (_, index) => (first + index) * step);
}

function placed(element, sides) {
  for (const [side, share] of Object.entries(sides)) element.style[side] = `${share}%`;
  return element;
}

/** `points` are `{name, at, value}` in order, where neighbouring periods are 1 apart. `title` names the number. */
export function lineChart(points, title) {
  const [first, last] = [points[0], points.at(-1)];
  const grid = gridOf(points.map(({ value }) => value));
  const x = ({ at }) => (100 * (at - first.at)) / (last.at - first.at);
  const y = (value) => (100 * (grid.at(-1) - value)) / (grid.at(-1) - grid[0]);
  const spot = (point) => `${x(point)},${y(point.value)}`;
  const legs = points.slice(1).map((to, index) => [points[index], to]);
  const { joined = [], gap = [] } = Object.groupBy(legs, ([from, to]) => (to.at - from.at > 1 ? "gap" : "joined"));
  const stroke = (some) => some.map(([from, to]) => `M${spot(from)}L${spot(to)}`).join("");
  const area = joined.map(([from, to]) => `M${x(from)},${y(0)}L${spot(from)} ${spot(to)} ${x(to)},${y(0)}Z`).join("");
  const dotted = points.length <= MOST_DOTS ? points : gap.flat();
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("path", { class: "grid", d: grid.map((value) => `M0,${y(value)}H100`).join("") }),
    svg("path", { class: "area", d: area }),
    svg("path", { class: "gap", d: stroke(gap) }),
    svg("path", { class: "trend", d: stroke(joined) }),
    svg("path", { class: "dots", d: dotted.map((point) => `M${spot(point)}h0`).join("") }),
  );

  const nearest = (share) =>
    points.reduce((best, point) => (Math.abs(x(point) - share) < Math.abs(x(best) - share) ? point : best));
  const shares = Array.from({ length: LABELS_ACROSS }, (_, index) => (100 * index) / (LABELS_ACROSS - 1));
  const named = shares.map(nearest).filter((point, index) => Math.abs(x(point) - shares[index]) < 9);
  const readout = h("span", { class: "readout", hidden: true });
  function onpointermove(event) {
    const frame = drawing.getBoundingClientRect();
    const point = nearest((100 * (event.clientX - frame.x)) / frame.width);
    const note = h("span", { class: x(point) > 50 && "before" }, h("b", {}, number(point.value)), " ", point.name);
    placed(replace(readout, note), { left: x(point), top: y(point.value) }).hidden = false;
  }

  const peak = points.reduce((best, point) => (point.value > best.value ? point : best));
  const summary = `${title}, from ${first.name} to ${last.name}. The highest is ${number(peak.value)}, in ${peak.name}.`;
  const plot = h(
    "div",
    { class: "plot", role: "img", "aria-label": summary, onpointermove, onpointerleave: () => (readout.hidden = true) },
    drawing,
    grid.map((value) =>
      placed(h("span", { class: "level" }, value.toLocaleString("en", { notation: "compact" })), { top: y(value) }),
    ),
    named.map((point) => placed(h("span", { class: "period" }, point.name), { left: x(point) })),
    readout,
  );
  const note =
    gap.length > 0 && h("figcaption", { class: "hint" }, "The line is dashed across periods that have no row.");
  return h("figure", { class: "chart" }, plot, note);
}
