import { disclosure, h } from "../dom.js";
import { count, heading, number, valueText } from "../format.js";
import { glyph, nodeLink } from "../labels.js";
import { link } from "../route.js";
import { badge, bar, facts, sourceLink } from "../widgets.js";
import { evidenceList } from "./evidence_list.js";

const SHORT_VALUE = 24;

export const itemTitle = (item) => item.name ?? [item.of?.name, valueText(item.value)].filter(Boolean).join(": ");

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
  if (item.of && largest) return ranked(item.of, text, item.value / largest);
  const value = h("bdi", { class: text.length > SHORT_VALUE ? "prose" : "figure" }, text);
  return h("span", { class: "item-text" }, value, item.of && h("small", {}, glyph(item.of.label), item.of.name));
}

function ranked(node, figure, share, note) {
  const line = h(
    "span",
    { class: "ranked" },
    h("bdi", {}, node.name),
    " ",
    note && h("small", {}, note),
    " ",
    h("b", {}, figure),
  );
  return [glyph(node.label), h("span", { class: "item-text" }, line, bar(share))];
}

/** What stands behind a strength, by kind. */
function artifacts({ id, evidence }) {
  const direct = evidence.edges.filter((edge) => edge.start === id);
  const topics = new Set(direct.filter((edge) => edge.type === "KNOWS_ABOUT").map((edge) => edge.end));
  const others = evidence.nodes.filter((node) => node.id !== id && !topics.has(node.id));
  const row = (node) => h("li", {}, nodeLink(node), node.url && h("small", { class: "note" }, sourceLink(node)));
  const claims = direct.filter((edge) => topics.has(edge.end) && edge.type !== "KNOWS_ABOUT");
  const claimed = evidence.nodes.filter((node) =>
    claims.some((edge) => edge.start === node.id || edge.end === node.id),
  );
  if (!topics.size) return evidenceList(evidence);
  return [
    claims.length > 0 && evidenceList({ nodes: claimed, edges: claims }),
    [...Map.groupBy(others, (node) => node.label)].map(([label, nodes]) => [
      h("h3", {}, `${heading(label)} · ${number(nodes.length)}`),
      h("ul", { class: "statements" }, nodes.map(row)),
    ]),
  ];
}

function itemRow(item, largest) {
  const subject = item.id ?? item.of?.id;
  const isExpert = item.strength != null;
  let summary;
  if (isExpert)
    summary = ranked(
      item,
      item.strength.toFixed(2),
      item.strength,
      count(item.evidence_count, "piece") + " of evidence",
    );
  else summary = item.id == null ? valueSummary(item, largest) : nodeSummary(item);
  return disclosure({ class: "item" }, summary, () =>
    h(
      "div",
      { class: "item-body" },
      facts(item.details ?? {}),
      isExpert ? artifacts(item) : evidenceList(item.evidence),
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
