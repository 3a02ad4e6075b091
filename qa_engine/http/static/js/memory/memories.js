import { get } from "../api.js";
import { proof } from "../ask/proof.js";
import { placeItems } from "../ask/reply.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { icon } from "../icons.js";
import { pagedList } from "../paged.js";
import { go, link } from "../route.js";
import { badge, byline, time } from "../widgets.js";
import { actions } from "./actions.js";
import { nodeChips, nothingYet, titleLink } from "./parts.js";

const PAGE = 50;
const MOST_RECALLED = 500;
const FILTERS = {
  "": { title: "All", query: { history: true } },
  pinned: { title: "Pinned", query: { pinned: true }, none: "No memory is pinned." },
  captured: { title: "To review", query: { to_review: true }, none: "No captured memory is waiting for review." },
};

/** A SUPERSEDES edge with its reason, and the memory at its far end. */
function replaced(edge, page) {
  const older = page.known.get(edge.id) ?? { ...edge, status: "superseded" };
  const gap = edge.gap && "A version between these two was forgotten.";
  const note = h("span", { class: ["muted", gap && "note"] }, gap || (!edge.reason && "No reason was given."));
  const relation = h("span", { class: "relation supersedes" }, "supersedes");
  return [h("div", { class: "supersession" }, relation, " ", edge.reason, " ", note), version(older, page)];
}

function standing({ status, pinned, captured, reviewed, retired_by: retiredBy }) {
  if (status === "superseded") return badge(retiredBy ? "Retired" : "Superseded");
  return [
    captured && !reviewed && badge("Captured, not reviewed", "warn"),
    pinned && badge("Pinned", "info"),
    badge("Current", "good"),
  ];
}

function version(memory, page) {
  const current = memory.status !== "superseded";
  const rival = (other) => byline(["May conflict with ", titleLink(other.id, other.text)]);
  return [
    h(
      "div",
      { class: ["version", current ? "current" : "superseded"] },
      h("div", { class: "spread" }, titleLink(memory.id, memory.text), h("span", { class: "chips" }, standing(memory))),
      byline(
        memory.author && `Recorded by ${memory.author}`,
        time(memory.created),
        memory.key && h("code", {}, memory.key),
        memory.retired_by && [`Retired by ${memory.retired_by}`, memory.retired_because].filter(Boolean).join(": "),
      ),
      current && [nodeChips("About", memory.about), memory.conflicts.map(rival)],
      page.mayWrite && actions(memory),
    ),
    (memory.supersedes ?? []).map((edge) => replaced(edge, page)),
  ];
}

/** Each memory with all that it replaced beneath it. */
function histories(listed, mayWrite) {
  const known = new Map(listed.map((memory) => [memory.id, memory]));
  const heads = listed.filter((memory) => !known.has(memory.superseded_by?.id));
  // The successor of a superseded head is on an earlier page.
  const successor = ({ superseded_by: later }) =>
    later && byline(["Superseded by ", titleLink(later.id, later.text)], later.reason);
  return heads.map((memory) =>
    h("li", { class: "panel history" }, successor(memory), version(memory, { known, mayWrite })),
  );
}

function recallBox(q) {
  const label = "Recall by any words";
  const input = h("input", {
    id: "recall",
    type: "text",
    value: q,
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    go({ view: "memory", q: input.value.trim() });
  }
  return h(
    "form",
    { class: "search", role: "search", onsubmit },
    icon("search"),
    input,
    h("button", { class: "primary" }, "Recall"),
  );
}

async function recall(q, signal) {
  const answer = await get("recall", { q, history: true, limit: MOST_RECALLED }, { signal });
  placeItems(answer.answers);
  const found = answer.answers.length ? proof(answer) : { element: h("p", { class: "panel nothing" }, answer.text) };
  return { ...found, element: h("div", { class: "stack" }, recallBox(q), found.element) };
}

function filterLinks(chosen) {
  const choice = ([only, { title }]) =>
    link({ view: "memory", only }, { id: `only-${only}`, "aria-current": only === chosen ? "true" : null }, title);
  return h("nav", { class: "segments", "aria-label": "Memories to list" }, Object.entries(FILTERS).map(choice));
}

export async function memories({ q, only }, signal, status) {
  if (q) return recall(q, signal);
  const chosen = Object.hasOwn(FILTERS, only) ? only : "";
  let fetched = 0;
  async function fetchPage() {
    const page = await get("memories", { ...FILTERS[chosen].query, limit: PAGE, offset: fetched }, { signal });
    fetched += page.memories.length;
    return { rows: histories(page.memories, !status.read_only), more: fetched < page.total, total: page.total };
  }
  const first = await fetchPage();
  if (!first.total && !chosen) {
    const text = "What an agent or a person records appears here, with what it replaced and why.";
    return { element: nothingYet("No memories yet", text, 'qa remember "We use Hono" --key web-framework') };
  }
  const summary = first.total
    ? `${count(first.total, "memory", "memories")}, newest first. They say what someone recorded, and are not verified.`
    : FILTERS[chosen].none;
  return {
    element: h(
      "div",
      { class: "stack" },
      recallBox(""),
      h("div", { class: "spread memory-header" }, h("p", { class: "hint" }, summary), filterLinks(chosen)),
      pagedList(h("ul", { class: "stack" }), first, fetchPage, "memories"),
    ),
  };
}
