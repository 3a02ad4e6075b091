import { button, disclosure, h } from "../dom.js";
import { lineChart } from "../figures/line.js";
import { icon } from "../icons.js";
import { currentRoute, link } from "../route.js";
import { badge, copyButton, panel } from "../widgets.js";
import { downloadButton } from "./controls.js";
import { itemList } from "./items.js";
import { proof, query } from "./proof.js";
import { quoteList } from "./quotes.js";

const LONG_TEXT = 220;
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
const NOT_IMPORTED = { ...STATUSES.no_evidence, title: "No evidence: not imported", symbol: "inbox" };
const REMEMBERED = { ...STATUSES.answered, title: "From memory", symbol: "bookmark", tone: "info" };

export function questionButtons(title, questions, ask) {
  if (!questions.length) return null;
  const row = (question) =>
    h("li", {}, button({ onclick: () => ask(question) }, h("span", {}, question), icon("right")));
  return h("section", { class: "questions" }, h("h2", {}, title), h("ul", {}, questions.map(row)));
}

function notedBeside({ memories }) {
  if (!memories?.length) return null;
  return h(
    "section",
    { class: "aside-answer" },
    h("h2", { class: "status" }, h("span", { class: "mark info" }, icon("bookmark")), "Noted in memory, not verified"),
    h("div", { class: "panel" }, itemList({ answers: memories })),
  );
}

function chartPanel({ table, reading }, series) {
  const title = table?.columns[1].name ?? reading;
  return h(
    "div",
    { class: "over-time" },
    panel("Over time", h("span", { class: "hint" }, title), lineChart(series, title)),
  );
}

function listActions({ answer, isBehind, fetchCsv }) {
  if (isBehind)
    return link({ ...currentRoute(), behind: "", offset: 0 }, { class: "small-link" }, "Back to the figure");
  return (answer.total > 1 || answer.table) && downloadButton(answer.question, fetchCsv);
}

function lookOf({ answers, status, cause }) {
  if (answers.length && answers.every((item) => item.label === "Memory")) return REMEMBERED;
  return cause === "not_imported" && status === "no_evidence" ? NOT_IMPORTED : STATUSES[status];
}

/** `ask(question)` follows a suggestion. `examples` is shown when a refusal has no suggestion of its own. */
export function answerPage(reply, { ask, examples }) {
  const { answer, page, series } = reply;
  const shown = page.answers.length ? proof(page, listActions(reply)) : null;
  const { title, symbol, tone, offer, help } = lookOf(answer);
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
  const parts = [verdict, series && chartPanel(answer, series), shown?.element, notedBeside(answer), quoteList(answer)];
  return { element: h("div", {}, parts), focus: verdict, mounted: shown?.mounted };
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
