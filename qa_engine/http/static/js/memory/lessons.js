// A lesson as its story: the task, what failed, and the outcome that verified what worked.
import { get } from "../api.js";
import { disclosure, h } from "../dom.js";
import { count, heading, number } from "../format.js";
import { icon } from "../icons.js";
import { glyph } from "../labels.js";
import { pagedList } from "../paged.js";
import { link } from "../route.js";
import { badge, bar, byline, code, facts, time } from "../widgets.js";
import { nothingYet, titleLink } from "./parts.js";

const PAGE = 10;
const TONES = { verified: "good", contested: "bad", imported: "plain" };
const ROLES = {
  failure: "Failed",
  supports: "Passed, which supports the lesson",
  contradicts: "Failed, which contradicts the lesson",
  alternative: "Another way that passed",
};

function outcomeDetails({ outcome, commit, diff }) {
  const { isolation, network, environment, output, command } = outcome;
  return h(
    "div",
    { class: "stack" },
    code(`$ ${command}\n${output}`.trimEnd()),
    facts({ duration: `${(outcome.duration_ms / 1000).toFixed(2)} s`, isolation, network, commit, ...environment }),
    diff && code(diff),
  );
}

function attempt(step) {
  const { outcome } = step;
  const ending = outcome.stopped ? `stopped (${outcome.stopped})` : `exit code ${outcome.exit_code}`;
  return h(
    "li",
    { "data-role": step.role },
    h("span", { class: ["dot mark", step.passed ? "good" : "bad"] }, icon(step.passed ? "check" : "cross")),
    byline(
      h("b", {}, ROLES[step.role]),
      step.agent,
      time(step.at),
      outcome.imported && badge("Imported, not run here"),
    ),
    titleLink(step.attempt, step.strategy),
    step.error && h("p", { class: "error-text" }, step.error),
    disclosure({ class: "listed" }, `The check: ${ending}`, () => outcomeDetails(step)),
  );
}

function story(lesson) {
  const opening = (label, text) =>
    h("li", {}, h("span", { class: "dot" }, glyph(label)), byline(h("b", {}, label)), h("bdi", {}, text));
  const untold = lesson.attempts - lesson.steps.length;
  const checks = [
    count(lesson.supporting, "passing check"),
    lesson.contradicting > 0 && count(lesson.contradicting, "failing check"),
  ];
  return h(
    "li",
    { class: "panel lesson" },
    h(
      "div",
      { class: "moral" },
      h("p", { class: "eyebrow" }, glyph("Lesson"), "Lesson", badge(heading(lesson.status), TONES[lesson.status])),
      h("h2", {}, titleLink(lesson.id, lesson.text)),
      h(
        "div",
        {},
        h("p", { class: "spread" }, "Confidence ", h("b", {}, lesson.confidence.toFixed(2))),
        bar(lesson.confidence),
        byline(...checks),
      ),
      lesson.conditions.length > 0 &&
        h(
          "div",
          {},
          h("h3", {}, "Verified under"),
          h(
            "p",
            { class: "chips" },
            lesson.conditions.map((each) => h("code", {}, each)),
          ),
        ),
      link({ view: "memory", tab: "map", node: lesson.id }, { class: "small-link" }, "See its evidence on the map"),
    ),
    h(
      "ol",
      { class: "timeline" },
      lesson.tasks.map((task) => opening("Task", task)),
      opening("Problem", lesson.problem),
      untold > 0 &&
        h("li", { class: "muted" }, `${count(untold, "earlier attempt")} not shown, of ${number(lesson.attempts)}.`),
      lesson.steps.map(attempt),
    ),
  );
}

export async function lessons(route, signal) {
  async function fetchPage(offset) {
    const page = await get("lessons/stories", { offset, limit: PAGE }, { signal });
    return { rows: page.lessons.map(story), more: offset + PAGE < page.total };
  }
  const first = await fetchPage(0);
  if (first.rows.length) return { element: pagedList(h("ul", { class: "stack" }), first, fetchPage, "lessons") };
  const text = "A lesson exists only once a check has passed. The attempts that failed before it are kept with it.";
  return {
    element: nothingYet(
      "No lessons yet",
      text,
      'qa attempt --task "…" --problem "…" --strategy "…" --lesson "…" -- make test',
    ),
  };
}
