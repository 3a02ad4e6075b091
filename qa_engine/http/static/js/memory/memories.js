import { get } from "../api.js";
import { proof } from "../ask/answer.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { icon } from "../icons.js";
import { pagedList } from "../paged.js";
import { go } from "../route.js";
import { badge } from "../widgets.js";
import { byline, nodeChips, nothingYet, time, titleLink } from "./parts.js";

const PAGE = 50;

/** A SUPERSEDES edge with its reason, and the memory at its far end. */
function replaced(edge, known) {
  const older = known.get(edge.id) ?? { ...edge, status: "superseded" };
  const reason = h("span", {}, edge.reason || h("span", { class: "muted" }, "No reason was given."));
  return [
    h("div", { class: "supersession" }, h("span", { class: "relation supersedes" }, "supersedes"), " ", reason),
    version(older, known),
  ];
}

function version(memory, known) {
  const current = memory.status === "current";
  return [
    h(
      "div",
      { class: ["version", memory.status] },
      h(
        "div",
        { class: "spread" },
        titleLink(memory.id, memory.text),
        current ? badge("Current", "good") : badge("Superseded"),
      ),
      byline(
        memory.author && `Recorded by ${memory.author}`,
        time(memory.created),
        memory.key && h("code", {}, memory.key),
      ),
      current && nodeChips("About", memory.about),
    ),
    (memory.supersedes ?? []).map((edge) => replaced(edge, known)),
  ];
}

/** Each memory with all that it replaced beneath it. */
function histories(page) {
  const known = new Map(page.map((memory) => [memory.id, memory]));
  const heads = page.filter((memory) => !known.has(memory.superseded_by?.id));
  // The successor of a superseded head is on an earlier page.
  const successor = ({ superseded_by: later }) =>
    later && byline(["Superseded by ", titleLink(later.id, later.text)], later.reason);
  return heads.map((memory) => h("li", { class: "panel history" }, successor(memory), version(memory, known)));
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
  const answer = await get("recall", { q, history: true }, { signal });
  const found = answer.answers.length ? proof(answer) : { element: h("p", { class: "panel nothing" }, answer.text) };
  return { ...found, element: h("div", { class: "stack" }, recallBox(q), found.element) };
}

export async function memories({ q }, signal) {
  if (q) return recall(q, signal);
  let fetched = 0;
  async function fetchPage() {
    const page = await get("memories", { history: true, limit: PAGE, offset: fetched }, { signal });
    fetched += page.memories.length;
    return { rows: histories(page.memories), more: fetched < page.total, total: page.total };
  }
  const first = await fetchPage();
  if (!first.total) {
    const text = "What an agent or a person records appears here, with what it replaced and why.";
    return { element: nothingYet("No memories yet", text, 'qa remember "We use Hono" --key web-framework') };
  }
  const summary = h(
    "p",
    { class: "muted" },
    `${count(first.total, "memory", "memories")}, newest first. They say what someone recorded, and are not verified.`,
  );
  return {
    element: h(
      "div",
      { class: "stack" },
      recallBox(""),
      summary,
      pagedList(h("ul", { class: "stack" }), first, fetchPage),
    ),
  };
}
