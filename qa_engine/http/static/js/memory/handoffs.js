import { get } from "../api.js";
import { h } from "../dom.js";
import { heading, number } from "../format.js";
import { icon } from "../icons.js";
import { nodeLink } from "../labels.js";
import { pagedList } from "../paged.js";
import { badge, bar, byline, time } from "../widgets.js";
import { nothingYet, titleLink } from "./parts.js";

const LIMIT = 30;
const TONES = { open: "warn", claimed: "info", closed: "good" };

function step({ text, status, after, result, done_by: doneBy, position }) {
  const notes = {
    done: [doneBy && `Done by ${doneBy}`, result],
    ready: ["Ready"],
    blocked: [`Comes after step ${after.join(", ")}`],
  };
  const mark = h(
    "span",
    { class: ["mark", status === "done" ? "good" : "plain"], "aria-hidden": true },
    status === "done" ? icon("check") : position,
  );
  return h("li", { class: status }, mark, h("div", {}, h("bdi", {}, text), byline(...notes[status])));
}

function plan({ id, goal, done, total, steps }) {
  return h(
    "div",
    { class: "plan" },
    h("div", { class: "spread" }, titleLink(id, goal), h("span", { class: "hint" }, `${done} of ${total} done`)),
    bar(done / total),
    h("ol", { class: "steps" }, steps.map(step)),
  );
}

function reference(node) {
  const note = node.replaces && h("small", { class: "note" }, "Supersedes ", h("s", {}, node.replaces.name));
  const superseded = node.status === "superseded";
  return h("li", {}, nodeLink({ ...node, superseded }), superseded && [" ", badge("No longer current", "warn")], note);
}

function card(handoff) {
  const references = handoff.references.filter((node) => !handoff.plans.some(({ id }) => id === node.id));
  return h(
    "li",
    { class: "panel handoff" },
    h("h3", {}, titleLink(handoff.id, handoff.goal)),
    byline(`From ${handoff.author} to ${handoff.to}`, time(handoff.created)),
    handoff.status === "claimed" &&
      byline(`Claimed by ${handoff.claimed_by}`, handoff.expires && ["until ", time(handoff.expires)]),
    handoff.status === "closed" &&
      h(
        "div",
        { class: "result" },
        h("p", {}, handoff.result),
        byline(`Closed by ${handoff.closed_by}`, time(handoff.closed)),
      ),
    references.length > 0 && [h("h4", {}, "References"), h("ul", { class: "statements" }, references.map(reference))],
    handoff.plans.length > 0 && [h("h4", {}, "Plan"), handoff.plans.map(plan)],
  );
}

function planList(first, signal) {
  const cards = (page, offset) => ({
    rows: page.plans.map((each) => h("li", { class: "panel handoff" }, plan(each))),
    more: offset + LIMIT < page.total,
  });
  const fetchPage = async (offset) => cards(await get("plans", { offset, limit: LIMIT }, { signal }), offset);
  return pagedList(h("ul", { class: "board" }), cards(first, 0), fetchPage, "plans");
}

export async function handoffs(route, signal) {
  const statuses = Object.keys(TONES);
  const [plans, ...lanes] = await Promise.all([
    get("plans", { limit: LIMIT }, { signal }),
    ...statuses.map((status) => get("handoffs", { status, limit: LIMIT }, { signal })),
  ]);
  if (!plans.total && lanes.every((lane) => !lane.total)) {
    const text = "A handoff passes a goal, and the nodes it depends on, from one agent to another.";
    return {
      element: nothingYet("No handoffs yet", text, 'qa handoff create --to executor --goal "Prepare the launch"'),
    };
  }
  const cards = (page, offset) => ({ rows: page.handoffs.map(card), more: offset + LIMIT < page.total });
  const paged = (first, status) =>
    pagedList(
      h("ul", { class: "stack" }),
      cards(first, 0),
      async (offset) => cards(await get("handoffs", { status, offset, limit: LIMIT }, { signal }), offset),
      status,
    );
  const lane = (first, index) =>
    h(
      "section",
      { class: "stack", "data-status": statuses[index] },
      h(
        "h2",
        {},
        badge(heading(statuses[index]), TONES[statuses[index]]),
        " ",
        h("span", { class: "muted" }, number(first.total)),
      ),
      first.total ? paged(first, statuses[index]) : h("p", { class: "vacant" }, "None"),
    );
  const board = h("div", { class: "board" }, lanes.map(lane));
  return {
    element: h(
      "div",
      { class: "stack" },
      board,
      plans.total > 0 && [
        h("h2", {}, "Plans ", h("span", { class: "muted" }, number(plans.total))),
        planList(plans, signal),
      ],
    ),
  };
}
