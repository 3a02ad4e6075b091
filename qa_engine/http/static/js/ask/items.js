import { disclosure, h } from "../dom.js";
import { count, heading, number, valueText } from "../format.js";
import { glyph, nodeLink } from "../labels.js";
import { link } from "../route.js";
import { badge, bar, facts, sourceLink } from "../widgets.js";
import { evidenceList } from "./evidence_list.js";

const SHORT_VALUE = 24;
const EVIDENCE_CAP = 50;

/** What a value belongs to: a node, or a group such as the status "accepted". */
const ownerName = (item) =>
  item.of?.name ??
  Object.values(item.details ?? {})
    .map(valueText)
    .join(", ");

export const itemTitle = (item) => item.name ?? [ownerName(item), valueText(item.value)].filter(Boolean).join(": ");

/** Whether a count or a strength stands on more than its evidence holds. */
export function isCut({ value, evidence_count: pieces, evidence: { nodes } }) {
  const claimed = pieces ?? (Number.isInteger(value) ? value : 0);
  const held = Math.max(0, ...[...Map.groupBy(nodes, (node) => node.label).values()].map((same) => same.length));
  return nodes.length >= EVIDENCE_CAP && claimed > (pieces ? nodes.length : held);
}

function nodeSummary(item) {
  const { author, status } = item.details ?? {};
  const kind = heading(item.label) + (author ? `, recorded by ${author}` : "");
  const flag = ["superseded", "contested"].includes(status) && badge(heading(status), "warn");
  return [
    glyph(item.label),
    h("span", { class: "item-text" }, h("bdi", {}, item.name), h("small", {}, kind, " ", flag)),
  ];
}

function valueSummary(item, largest) {
  const text = valueText(item.value);
  const name = ownerName(item);
  if (name && largest) return ranked({ ...item.of, name }, text, item.value / largest);
  const value = h("bdi", { class: text.length > SHORT_VALUE ? "prose" : "figure" }, text);
  return h("span", { class: "item-text" }, value, name && h("small", {}, item.of && glyph(item.of.label), name));
}

function ranked({ name, label }, figure, share, note) {
  const title = h("span", {}, h("bdi", {}, name), " ", note && h("small", {}, note));
  const line = h("span", { class: "ranked" }, title, " ", h("b", {}, figure));
  return [label && glyph(label), h("span", { class: "item-text" }, line, bar(share))];
}

/** What stands behind a strength: the artifacts that join the person to the topic, by kind, after any other edges. */
function artifacts({ nodes, edges }) {
  const known = edges.filter((edge) => edge.type === "KNOWS_ABOUT");
  const topics = new Set(known.map((edge) => edge.end));
  const ids = new Set(edges.filter((edge) => edge.type === "ABOUT" && topics.has(edge.end)).map((edge) => edge.start));
  const others = edges.filter((edge) => !known.includes(edge) && !ids.has(edge.start) && !ids.has(edge.end));
  if (!ids.size && !others.length) return evidenceList({ nodes, edges });
  const ends = new Set(others.flatMap((edge) => [edge.start, edge.end]));
  const kinds = Map.groupBy(
    nodes.filter((node) => ids.has(node.id)),
    (node) => node.label,
  );
  const row = (node) => h("li", {}, nodeLink(node), node.url && h("small", { class: "note" }, sourceLink(node)));
  return [
    others.length > 0 && evidenceList({ nodes: nodes.filter((node) => ends.has(node.id)), edges: others }),
    [...kinds].map(([label, same]) => [
      h("h3", {}, `${heading(label)} · ${number(same.length)}`),
      h("ul", { class: "statements" }, same.map(row)),
    ]),
  ];
}

function summaryOf(item, largest) {
  if (item.strength == null) return item.id == null ? valueSummary(item, largest) : nodeSummary(item);
  const note = item.evidence_count != null && `${count(item.evidence_count, "piece")} of evidence`;
  return ranked(item, item.strength.toFixed(2), item.strength, note);
}

function itemRow(item, largest) {
  const subject = item.id ?? item.of?.id;
  return disclosure({ class: "item" }, summaryOf(item, largest), () =>
    h(
      "div",
      { class: "item-body" },
      facts(item.details ?? {}),
      item.strength == null ? evidenceList(item.evidence) : artifacts(item.evidence),
      subject && link({ view: "explore", node: subject }, { class: "small-link" }, "Open in Explore"),
    ),
  );
}

/** `onPoint` hears the index of the item under the pointer or the focus, and null when there is none. */
export function itemList(items, onPoint) {
  const comparable = items.length > 1 && items.every((item) => typeof item.value === "number" && item.value >= 0);
  const largest = comparable && Math.max(...items.map((item) => item.value));
  const rows = items.map((item, index) => {
    const point = () => onPoint(index);
    return h("li", { onpointerenter: point, onfocusin: point, onclick: point }, itemRow(item, largest));
  });
  const release = () => onPoint(null);
  const onpointerleave = (event) => event.pointerType === "mouse" && release();
  return h("ol", { class: "items", onpointerleave, onfocusout: release }, rows);
}
