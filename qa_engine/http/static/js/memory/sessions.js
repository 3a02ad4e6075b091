import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { glyph } from "../labels.js";
import { pagedList } from "../paged.js";
import { link } from "../route.js";
import { badge, byline, time } from "../widgets.js";
import { nothingYet, titleLink } from "./parts.js";

const LIMIT = 100;
const KINDS = {
  episode: "Episode",
  remembered: "Remembered",
  opened: "Opened a handoff",
  claimed: "Claimed a handoff",
  closed: "Closed a handoff",
  planned: "Made a plan",
  completed: "Completed a step",
  attempted: "Ran a check",
};

const STANDINGS = { superseded: ["No longer current"], passed: ["Passed", "good"], failed: ["Failed", "bad"] };

function event({ at, kind, id, label, text, status }) {
  const superseded = status === "superseded";
  return h(
    "li",
    { class: superseded && "superseded" },
    h("span", { class: "dot" }, glyph(label)),
    byline(h("b", {}, KINDS[kind] ?? kind), time(at), Object.hasOwn(STANDINGS, status) && badge(...STANDINGS[status])),
    titleLink(id, text),
  );
}

export async function sessions(route, signal) {
  const listing = await get("sessions", { limit: LIMIT }, { signal });
  if (!listing.sessions.length) {
    const text = "Each session of an agent gets a timeline of what it learnt and did.";
    return { element: nothingYet("No sessions yet", text, "qa connect claude-code") };
  }
  const { session, events } = await get("timeline", { session: route.node || listing.sessions[0].id }, { signal });
  const choice = (other) =>
    link(
      { view: "memory", tab: "sessions", node: other.id },
      { id: `session-${other.id}`, "aria-current": other.id === session.id },
      h("b", {}, other.agent),
      byline(time(other.last_active), count(other.events, "event")),
    );
  const choices = (page, offset) => ({
    rows: page.sessions.map((other) => h("li", {}, choice(other))),
    more: offset + LIMIT < page.total,
  });
  const element = h(
    "div",
    { class: "sessions" },
    h(
      "nav",
      { class: "panel", "aria-label": "Sessions" },
      pagedList(h("ul"), choices(listing, 0), async (offset) =>
        choices(await get("sessions", { offset, limit: LIMIT }, { signal }), offset),
      ),
    ),
    h(
      "section",
      { class: "panel" },
      h("header", {}, h("h2", {}, session.agent), h("span", { class: "hint" }, `Session ${session.session}`)),
      h(
        "div",
        { class: "panel-body" },
        events.length
          ? h("ol", { class: "timeline" }, events.map(event))
          : h("p", { class: "muted" }, "This session recorded nothing."),
        session.events > events.length &&
          h("p", { class: "muted" }, `These are the last ${events.length} of ${count(session.events, "event")}.`),
      ),
    ),
  );
  return { element };
}
