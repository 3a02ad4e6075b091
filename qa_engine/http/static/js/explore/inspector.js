// A node's properties, sources and neighbours, as text.
import { edgeNotes } from "../ask/evidence_list.js";
import { button, disclosure, h } from "../dom.js";
import { heading, number, words } from "../format.js";
import { glyph, hasProfile, nodeLinkTo } from "../labels.js";
import { pagedList } from "../paged.js";
import { link } from "../route.js";
import { badge, facts, sourceLink } from "../widgets.js";

const LISTED = { first: 5, more: 20 };

function neighbourRow({ node, edge }) {
  const name = nodeLinkTo(node, { view: "explore", node: node.id });
  return h("li", {}, name, node.superseded && [" ", badge("Superseded")], edgeNotes(edge));
}

function groupList(group, map) {
  const page = (start, size) => ({
    rows: group.neighbours.slice(start, start + size).map(neighbourRow),
    more: start + size < group.total,
  });
  const ends = ["This", heading(group.label)];
  const [from, to] = group.direction === "out" ? ends : ends.reverse();
  const title = h("span", {}, from, " ", h("span", { class: "relation" }, words(group.type)), " ", to.toLowerCase());
  return disclosure({ class: "listed", open: true }, [title, h("span", { class: "tally" }, number(group.total))], () =>
    pagedList(h("ul", { class: "statements" }), page(0, LISTED.first), async (offset) => {
      await map.fetchUpTo(group, offset + LISTED.more);
      return page(offset, LISTED.more);
    }),
  );
}

export function inspector({ node, properties, groups }, map, { isCentre, onToggle }) {
  const { source, url, ...rest } = properties;
  const origin = sourceLink({ source, url });
  const toggle = button({ id: "toggle-node", onclick: onToggle }, map.expanded.has(node.id) ? "Collapse" : "Expand");
  return [
    h("p", { class: "eyebrow" }, glyph(node.label), heading(node.label), node.superseded && badge("Superseded")),
    h("h1", {}, h("bdi", {}, node.name)),
    h(
      "div",
      { class: "chips" },
      hasProfile(node) && link({ view: "profile", node: node.id }, { class: "chip" }, "Profile"),
      link({ q: `Tell me about ${node.id}` }, { class: "chip" }, "Ask about it"),
      !isCentre && [link({ view: "explore", node: node.id }, { class: "chip" }, "Centre on it"), toggle],
    ),
    facts(rest),
    h("p", { class: "graph-id muted" }, "Id in the graph ", h("code", {}, node.id)),
    origin && [h("h2", {}, "Source"), h("p", {}, origin)],
    h("h2", {}, "Neighbours"),
    groups.length ? groups.map((group) => groupList(group, map)) : h("p", { class: "muted" }, "None are recorded."),
  ];
}
