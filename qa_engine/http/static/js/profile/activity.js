// Commits by month: all of them as a line, and each person's, or each place's, as a strip.
import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { lineChart } from "../figures/line.js";
import { monthsBetween } from "../figures/periods.js";
import { count, monthName } from "../format.js";
import { nodeLink } from "../labels.js";
import { pagedList } from "../paged.js";
import { panel, time } from "../widgets.js";
import { MORE_ROWS } from "./sections.js";

const TITLES = { Person: "Where they are active", Team: "Who is active in what it owns" };
const FAINTEST = 0.25;

/** A month is darker the more commits it has, up to `most`. */
function strip(counts, months, most) {
  const cell = (month, index) =>
    month in counts &&
    svg(
      "rect",
      {
        x: index,
        width: 1,
        height: 1,
        opacity: FAINTEST + (1 - FAINTEST) * Math.min(1, Math.sqrt(counts[month] / most)),
      },
      svg("title", {}, `${monthName(month)}: ${count(counts[month], "commit")}`),
    );
  const own = Object.keys(counts);
  const label = `Active in ${count(own.length, "month")}, from ${monthName(own[0])} to ${monthName(own.at(-1))}`;
  const frame = { viewBox: `0 0 ${months.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label };
  return svg("svg", { class: "strip", ...frame }, months.map(cell));
}

export function activityPanel(node, activity, signal) {
  const counted = Object.keys(activity.months);
  if (!counted.length) return null;
  const months = monthsBetween(counted[0], [counted.at(-1), activity.until?.slice(0, 7) ?? ""].sort().at(-1));
  const most = Math.max(1, ...activity.rows.flatMap((row) => Object.values(row.months)));
  const row = (active) =>
    h(
      "li",
      {},
      nodeLink(active.node),
      strip(active.months, months, most),
      h("small", {}, count(active.commits, "commit")),
      h("small", {}, time(active.latest)),
    );
  const page = ({ rows, total }, offset) => ({ rows: rows.map(row), more: offset + rows.length < total });
  const fetchPage = async (offset) =>
    page(await get("explore/activity", { id: node.id, offset, limit: MORE_ROWS }, { signal }), offset);
  const points = months.map((month, at) => ({ name: monthName(month), at, value: activity.months[month] ?? 0 }));
  const commits = Object.values(activity.months).reduce((sum, each) => sum + each, 0);
  const notes = [
    activity.total > 0 && "Recent commits count for more in the order. The date is that of the latest.",
    activity.shallow && "The clone was shallow, so older commits are missing.",
  ];
  const element = panel(
    TITLES[node.label] ?? "Who is active here",
    h("span", { class: "hint" }, `${count(commits, "commit")}, by month`),
    points.length > 1 && lineChart(points, "Commits by month"),
    h(
      "div",
      { class: "panel-body" },
      pagedList(h("ul", { class: "active" }), page(activity, 0), fetchPage, "activity"),
      h("p", { class: "hint" }, notes.filter(Boolean).join(" ")),
    ),
  );
  element.dataset.section = "activity";
  return element;
}
