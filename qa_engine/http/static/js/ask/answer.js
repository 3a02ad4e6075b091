import { button, disclosure, h } from "../dom.js";
import { count, number } from "../format.js";
import { icon } from "../icons.js";
import { badge, code, copyButton, tabs } from "../widgets.js";
import { evidenceGraph } from "./evidence_graph.js";
import { evidenceList, sourceList } from "./evidence_list.js";
import { isCut, itemList, itemTitle } from "./items.js";

const LONG_TEXT = 220;
const OPEN_LISTS = 50;
const STATUSES = {
  answered: { title: "Answer", symbol: "check", tone: "good", offer: "Try a question" },
  no_evidence: {
    title: "No evidence",
    symbol: "empty",
    tone: "plain",
    offer: "Did you mean",
    help: "That does not make it untrue: it may never have been recorded.",
  },
  ambiguous: { title: "Ambiguous", symbol: "fork", tone: "info", offer: "Choose the one you mean" },
  not_understood: {
    title: "Not understood",
    symbol: "question",
    tone: "warn",
    offer: "Try one of these",
    help: "Every word has to be accounted for, so that an answer is never a guess.",
  },
};
const REMEMBERED = { ...STATUSES.answered, title: "From memory", symbol: "bookmark", tone: "info" };

export function questionButtons(title, questions, ask) {
  if (!questions.length) return null;
  const row = (question) =>
    h("li", {}, button({ onclick: () => ask(question) }, h("span", {}, question), icon("right")));
  return h("section", { class: "questions" }, h("h2", {}, title), h("ul", {}, questions.map(row)));
}

function query({ cypher, parameters }) {
  return h(
    "div",
    { class: "panel-body query" },
    h(
      "div",
      { class: "spread" },
      h("h3", {}, "Statements that were run"),
      copyButton("Copy", "copy", () => cypher),
    ),
    cypher.split(";\n").map(code),
    h("h3", {}, "Parameters"),
    code(JSON.stringify(parameters, null, 2)),
  );
}

/** Items beside their evidence. `more` is a control that fetches the items past the limit. */
export function proof(answer, more) {
  const items = answer.answers;
  const graph = evidenceGraph(answer);
  const listed = (item, index) =>
    disclosure({ class: "listed", open: index < OPEN_LISTS }, itemTitle(item), () => evidenceList(item.evidence));
  const views = tabs("evidence", "Ways to see the evidence", {
    Graph: () => graph.element,
    List: () =>
      h("div", { class: "panel-body" }, items.length > 1 ? items.map(listed) : evidenceList(items[0].evidence)),
    Sources: () => h("div", { class: "panel-body" }, sourceList(items)),
    Cypher: () => query(answer),
  });
  const title =
    answer.total > items.length
      ? `First ${number(items.length)} of ${count(answer.total, "item")}`
      : count(items.length, "item");
  const hint = items.some((item) => item.strength != null)
    ? "Ranked by strength"
    : items.length > 1 && "Point at one to see its path";
  const cut =
    items.some(isCut) && h("p", { class: "hint cut" }, "Long evidence is cut short. The figures count all of it.");
  const element = h(
    "div",
    { class: "proof" },
    h(
      "section",
      { class: "panel results" },
      h("header", {}, h("h2", {}, title), h("span", { class: "hint" }, hint)),
      itemList(items, graph.point),
      answer.total > items.length && more,
    ),
    h(
      "section",
      { class: "panel evidence" },
      h("header", {}, h("h2", {}, "Evidence"), graph.pager, views.list),
      views.bodies,
      cut,
    ),
  );
  return { element, mounted: graph.mounted };
}

/** `ask(question)` follows a suggestion. `examples` is shown when a refusal has no suggestion of its own. */
export function answerPage(answer, { ask, more, examples }) {
  const shown = answer.answers.length ? proof(answer, more) : null;
  const remembered = shown && answer.answers.every((item) => item.label === "Memory");
  const { title, symbol, tone, offer, help } = remembered ? REMEMBERED : STATUSES[answer.status];
  const verdict = h(
    "section",
    { class: ["verdict", !shown && "panel"], "data-status": answer.status, tabindex: -1 },
    h(
      "div",
      { class: "spread" },
      h(
        "h2",
        { class: "status" },
        h("span", { class: ["mark", tone] }, icon(symbol)),
        title,
        answer.synthetic && badge("From synthetic data"),
      ),
      copyButton("Copy link", "link", () => location.href),
    ),
    h("p", { class: ["answer-text", answer.text.length > LONG_TEXT && "long"] }, answer.text),
    answer.reading && h("p", { class: "reading" }, h("span", {}, "Read as"), " ", answer.reading),
    answer.unresolved.length > 0 &&
      h("p", { class: "reading" }, h("span", {}, "Not found"), " ", answer.unresolved.join(", ")),
    help && h("p", { class: "muted" }, help),
    questionButtons(offer, answer.suggestions, ask) ?? examples,
    !shown && answer.cypher && disclosure({ class: "listed" }, "Cypher", () => query(answer)),
  );
  return { element: h("div", {}, verdict, shown?.element), focus: verdict, mounted: shown?.mounted };
}

/** For a question that the server would not take, such as one that is too long. */
export function unaskedPage(reason) {
  const status = h("h2", { class: "status" }, h("span", { class: "mark bad" }, icon("alert")), "Not answered");
  const element = h(
    "section",
    { class: "verdict panel", tabindex: -1 },
    status,
    h("p", { class: "answer-text" }, reason),
  );
  return { element, focus: element };
}
