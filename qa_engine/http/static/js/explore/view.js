import { get } from "../api.js";
import { combobox } from "../combobox.js";
import { h } from "../dom.js";
import { heading, number } from "../format.js";
import { kindOf } from "../graph/measure.js";
import { glyph, nodeLink, routeTo } from "../labels.js";
import { pagedList } from "../paged.js";
import { go, link } from "../route.js";
import { neighbourhood } from "./neighbourhood.js";

const PAGE = 60;

const row = (node) => h("li", {}, nodeLink(node));

export function searchBox(route) {
  const box = combobox({
    id: "find-node",
    label: "Find anything by name",
    action: "Find",
    complete: async (q, signal) => (await get("explore/search", { q, limit: 8 }, { signal })).nodes,
    render: (node) => [glyph(node.label), h("bdi", {}, node.name), h("small", {}, kindOf(node))],
    onPick: (node) => go(routeTo(node)),
    onSubmit: (q) => go({ view: "explore", q }),
  });
  box.input.value = route.q;
  return box.element;
}

function listing(title, ...body) {
  const header = h("header", {}, h("h1", {}, title), link({ view: "explore" }, { class: "small-link" }, "All labels"));
  return { title, element: h("section", { class: "panel listing" }, header, h("div", { class: "panel-body" }, body)) };
}

async function overview(signal) {
  const { labels } = await get("explore/labels", {}, { signal });
  const card = ({ label, total, examples }) =>
    h(
      "section",
      { class: "panel label-card" },
      h("header", {}, h("h2", {}, glyph(label), heading(label)), h("span", { class: "tally" }, number(total))),
      h(
        "ul",
        {},
        examples.map((node) =>
          h("li", {}, link(routeTo(node), { title: node.name }, node.name, " ", h("small", {}, node.hint))),
        ),
      ),
      total > examples.length &&
        link(
          { view: "explore", label },
          { class: "small-link", "aria-label": `See all: ${heading(label)}` },
          "See all",
        ),
    );
  const title = "Explore";
  return {
    title,
    element: h("div", { class: "label-cards" }, h("h1", { class: "visually-hidden" }, title), labels.map(card)),
  };
}

async function byLabel(label, signal) {
  async function fetchPage(offset) {
    const { nodes, more } = await get("explore/nodes", { label, offset, limit: PAGE }, { signal });
    return { rows: nodes.map(row), more };
  }
  return listing(heading(label), pagedList(h("ul", { class: "node-grid" }), await fetchPage(0), fetchPage, "nodes"));
}

async function byName(q, signal) {
  const { nodes, more } = await get("explore/search", { q, limit: PAGE }, { signal });
  return listing(
    `Names that match “${q}”`,
    nodes.length
      ? h("ul", { class: "node-grid" }, nodes.map(row))
      : h("p", { class: "muted" }, "No name or alias has these words."),
    more && h("p", { class: "muted" }, `These are the first ${PAGE}. Add a word to narrow them down.`),
  );
}

export async function exploreView(route, signal) {
  let page;
  if (route.node) page = await neighbourhood(route, signal);
  else if (route.label) page = await byLabel(route.label, signal);
  else if (route.q) page = await byName(route.q, signal);
  else page = await overview(signal);
  return { ...page, element: h("div", { class: ["page", route.node && "wide"] }, searchBox(route), page.element) };
}
