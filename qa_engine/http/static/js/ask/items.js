import { disclosure, h } from "../dom.js";
import { commitLine } from "../figures/commits.js";
import { count, heading, number, valueText } from "../format.js";
import { glyph, hasProfile, nodeLink, routeTo } from "../labels.js";
import { currentRoute, link } from "../route.js";
import { badge, bar, facts, sourceLink } from "../widgets.js";
import { evidenceList } from "./evidence_list.js";
import { partName, partsTable, stackedBar } from "./strength.js";

const SHORT_VALUE = 24;
const SHORTEST_CUT = 20;
export const CUT_NOTE = "Long evidence may be cut short. The figures count all of it.";

/** What a value belongs to: a node, or a group such as the status "accepted". */
export const ownerName = (item) =>
  item.of?.name ??
  Object.values(item.details ?? {})
    .map(valueText)
    .join(", ");

export const itemTitle = (item) => item.name ?? [ownerName(item), valueText(item.value)].filter(Boolean).join(": ");

const heldByLabel = ({ nodes }) => [...Map.groupBy(nodes, (node) => node.label).values()].map((same) => same.length);

/** Evidence is cut only where it is long, and a count that equals what it holds was not cut. */
export function mayBeCut({ value, evidence, evidence_count: pieces }) {
  const held = heldByLabel(evidence);
  const isLong = Math.max(0, ...held) >= SHORTEST_CUT && !held.includes(value);
  return evidence.omitted?.length > 0 || isLong || pieces > evidence.nodes.length;
}

const countsMore = (item) => ["number", "boolean"].includes(typeof item.value) && mayBeCut(item);

/** The item's own node as its evidence has it, which is with its source. */
function nodeOf(item) {
  const node = item.id == null ? item.of : item;
  return node && { ...node, ...item.evidence.nodes.find(({ id }) => id === node.id) };
}

function flags({ status, retired_by: retiredBy, global, pinned }) {
  const lapsed = ["superseded", "contested"].includes(status) && badge(retiredBy ? "Retired" : heading(status), "warn");
  return [lapsed, global && badge("Global", "info"), pinned && badge("Pinned")].map((flag) => flag && [" ", flag]);
}

function nodeSummary(item) {
  const { author, commits, latest } = item.details ?? {};
  const notes = [
    heading(item.label) + (author ? `, recorded by ${author}` : ""),
    item.path !== item.name && item.path,
    commits > 0 && count(commits, "commit"),
    latest && `latest ${latest}`,
  ];
  const kind = h("small", {}, notes.filter(Boolean).join(" · "), flags(item.details ?? {}));
  return [glyph(item.label), h("span", { class: "item-text" }, h("bdi", {}, item.name), kind)];
}

function valueSummary(item, largest) {
  const text = valueText(item.value);
  const name = ownerName(item);
  if (name && largest) return ranked({ ...item.of, name }, text, bar(item.value / largest));
  const value = h("bdi", { class: text.length > SHORT_VALUE ? "prose" : "figure" }, text);
  return h("span", { class: "item-text" }, value, name && h("small", {}, item.of && glyph(item.of.label), name));
}

function ranked({ name, label }, figure, ...below) {
  const line = h("span", { class: "ranked" }, h("bdi", {}, name), " ", h("b", {}, figure));
  return [label && glyph(label), h("span", { class: "item-text" }, line, below)];
}

function expertSummary(item) {
  const { parts, strength, details, evidence_count: pieces } = item;
  const grounds = parts?.map(partName) ?? [pieces != null && `${count(pieces, "piece")} of evidence`];
  const note = [...grounds, details?.latest && `latest ${details.latest}`].filter(Boolean).join(" · ");
  return ranked(item, strength.toFixed(2), parts ? stackedBar(parts) : bar(strength), h("small", {}, note));
}

/** What stands behind a strength: the artifacts that join the person to the topic, by kind, after any other edges. */
function artifacts({ nodes, edges, omitted = [] }) {
  const known = edges.filter((edge) => edge.type === "KNOWS_ABOUT");
  const topics = new Set(known.map((edge) => edge.end));
  const ids = new Set(edges.filter((edge) => edge.type === "ABOUT" && topics.has(edge.end)).map((edge) => edge.start));
  if (!ids.size) return evidenceList({ nodes, edges, omitted });
  const others = edges.filter((edge) => !known.includes(edge) && !ids.has(edge.start) && !ids.has(edge.end));
  const ends = new Set(others.flatMap((edge) => [edge.start, edge.end]));
  const kinds = Map.groupBy(
    nodes.filter((node) => ids.has(node.id)),
    (node) => node.label,
  );
  const row = (node) => h("li", {}, nodeLink(node), node.url && h("small", { class: "note" }, sourceLink(node)));
  const group = ([label, same]) => {
    const left = omitted.find((gap) => gap.label === label)?.count;
    const title = `${heading(label)} · ${number(same.length)}${left ? ` of ${number(same.length + left)}` : ""}`;
    return [h("h3", {}, title), h("ul", { class: "statements" }, same.map(row))];
  };
  return [
    [...kinds].map(group),
    evidenceList({ nodes: nodes.filter((node) => ends.has(node.id)), edges: others, omitted }),
  ];
}

function itemBody(item, listAll) {
  const node = nodeOf(item);
  const route = node && routeTo(node);
  // Evidence that is only the node itself shows its source already.
  const source = node && item.evidence.edges.length > 0 && sourceLink(node);
  return h(
    "div",
    { class: "item-body" },
    item.parts ? partsTable(item) : facts(item.details ?? {}),
    item.strength == null ? evidenceList(item.evidence) : artifacts(item.evidence),
    listAll,
    source && h("p", { class: "item-source" }, h("span", { class: "muted" }, "Source "), source),
    route && link(route, { class: "small-link" }, hasProfile(node) ? "Open the profile" : "Open in Explore"),
  );
}

function summaryOf(item, largest) {
  if (item.strength != null) return expertSummary(item);
  return item.id == null ? valueSummary(item, largest) : nodeSummary(item);
}

export const areCommits = (items) => items.every((item) => item.label === "Commit" && item.details?.date);

/**
 * `onPoint` hears the index of the item under the pointer or the focus, and null when there is none. Numbers are drawn
 * as shares of `largest`.
 */
export function itemList({ answers: items, offset = 0, largest }, onPoint = () => {}) {
  const isTimeline = areCommits(items);
  const rows = items.map((item, index) => {
    const point = () => onPoint(index);
    const summary = isTimeline
      ? commitLine(h("bdi", {}, item.name), { ...item.details, commit: item.commit }, items[index - 1]?.details)
      : summaryOf(item, largest);
    const behind = { ...currentRoute(), behind: String(offset + index), offset: 0 };
    const listAll = countsMore(item) && link(behind, { class: "small-link behind" }, "List them all");
    return h(
      "li",
      { onpointerenter: point, onfocusin: point, onclick: point },
      disclosure({ class: "item", key: `item ${item.id ?? offset + index}` }, summary, () =>
        itemBody(item, items.length > 1 && listAll),
      ),
      items.length === 1 && listAll,
    );
  });
  const release = () => onPoint(null);
  const onpointerleave = (event) => event.pointerType === "mouse" && release();
  return h(
    "ol",
    { class: ["items", isTimeline && "commits"], "data-scrolls": true, onpointerleave, onfocusout: release },
    rows,
  );
}
