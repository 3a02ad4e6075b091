// How old the graph's knowledge is. The top bar names the stalest source, and opens into all of them.
import { h } from "./dom.js";
import { ago, count, shortHash } from "./format.js";
import { icon } from "./icons.js";
import { time } from "./widgets.js";

const STALE_AFTER_MS = 7 * 24 * 3600 * 1000;

const isStale = ({ at }) => Date.now() - new Date(at) > STALE_AFTER_MS;

function sourceRow(source) {
  const [kind, ...origin] = source.name.split(":");
  const age = h("time", { datetime: source.at, title: source.at, class: isStale(source) && "stale" }, ago(source.at));
  return h("li", {}, h("span", {}, h("b", {}, kind), " ", h("small", {}, origin.join(":"))), age);
}

function repositoryRow({ repository, commit, date }) {
  return h("li", {}, h("span", {}, h("b", {}, repository), " ", h("code", {}, shortHash(commit))), time(date));
}

export function freshness(known) {
  if (!known?.sources.length) return null;
  const { sources, repositories } = known;
  const [oldest, newest] = [sources[0], sources.at(-1)].map(({ at }) => ago(at));
  const text = oldest === newest ? `Imported ${oldest}` : `Oldest import ${oldest}`;
  const sheet = h(
    "div",
    { id: "sources", class: "sources", popover: true },
    h("h2", {}, `${count(sources.length, "source")}, as last imported`),
    h("ul", {}, sources.map(sourceRow)),
    repositories.length > 0 && [h("h2", {}, "Newest commit"), h("ul", {}, repositories.map(repositoryRow))],
    h("p", { class: "muted" }, h("code", {}, "qa sync"), " brings them up to date."),
  );
  const attributes = { class: ["freshness quiet", isStale(sources[0]) && "stale"], popovertarget: sheet.id };
  return [h("button", attributes, text, icon("down")), sheet];
}
