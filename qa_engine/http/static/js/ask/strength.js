// A strength of expertise, taken apart into what adds up to it.
import { post } from "../api.js";
import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { glyph, tinted } from "../labels.js";

// The server rounds a strength to four places.
const ROUNDING = 0.001;

const labelOf = ({ kind }) => (kind === "declared" ? "Person" : kind);

function expertOf({ id, details, evidence }) {
  const topic = evidence.edges.find((edge) => edge.type === "KNOWS_ABOUT" && edge.start === id)?.end;
  const points = details?.commit_points ?? 0;
  return { person: id, topic, commits: points && details.commits, commit_points: points };
}

/** What a strength counts and its evidence does not hold. */
function leftOut({ id, parts, evidence }) {
  const said = evidence.omitted ?? [];
  const unsaid = parts.filter(({ kind }) => kind !== "declared" && !said.some(({ label }) => label === kind));
  const gaps = unsaid.map(({ kind, amount }) => {
    const shown = new Set(evidence.nodes.filter((node) => node.label === kind).map((node) => node.id));
    const own = evidence.edges.find(
      ({ start, end }) => (start === id && shown.has(end)) || (end === id && shown.has(start)),
    );
    const ends = own?.end === id ? { end: id } : { start: id };
    return { count: amount - shown.size, label: kind, type: own?.type, ...ends };
  });
  return [...said, ...gaps.filter(({ count }) => count > 0)];
}

/** Gives each expert the `parts` of their strength. Parts that would not add up to it are not shown. */
export async function explainStrengths(items, signal) {
  const experts = items.filter((item) => item.strength != null && item.label === "Person");
  if (!experts.length) return;
  const { strengths } = await post("explore/strengths", { experts: experts.map(expertOf) }, { signal });
  experts.forEach((item, index) => {
    const sum = strengths[index].reduce((total, { share }) => total + share, 0);
    if (Math.abs(sum - item.strength) > ROUNDING) return;
    item.parts = strengths[index];
    item.evidence.omitted = leftOut(item);
  });
}

export function stackedBar(parts) {
  const piece = (part) => {
    const element = tinted(h("span"), labelOf(part));
    element.style.width = `${part.share * 100}%`;
    return element;
  };
  return h("span", { class: "bar stacked", "aria-hidden": true }, parts.map(piece));
}

export const partName = ({ kind, amount }) =>
  kind === "declared" ? `declared level ${number(amount)}` : counted(amount, kind);

/** The running sum is what is rounded, so that the figures add up as they are shown. */
export function partsTable({ parts, strength }) {
  let [sum, shown] = [0, 0];
  const rows = parts.map((part, index) => {
    sum = index === parts.length - 1 ? strength : sum + part.share;
    const share = Number(sum.toFixed(2)) - shown;
    shown += share;
    const name = h("span", {}, glyph(labelOf(part)), partName(part));
    return h("li", {}, name, h("span", {}, Math.abs(share).toFixed(2)));
  });
  const total = h("li", { class: "sum" }, h("span", {}, "strength"), h("span", {}, strength.toFixed(2)));
  return h("ul", { class: "parts" }, rows, total);
}
