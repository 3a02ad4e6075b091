// Each label has a colour and a shape, so that labels can be told apart without seeing colour.
import { h, svg } from "./dom.js";
import { heading } from "./format.js";
import { currentRoute, link } from "./route.js";
import { tokenFor } from "./tokens.js";

const SHAPES = {
  circle: "M0-7A7 7 0 1 0 0 7 7 7 0 0 0 0-7Z",
  hexagon: "M-4-6.9H4L8 0 4 6.9H-4L-8 0Z",
  square: "M-6.3-6.3H6.3V6.3H-6.3Z",
  diamond: "M0-8 8 0 0 8-8 0Z",
  page: "M-5.5-7.3H1.5L5.8-3V7.3H-5.5Z",
  tag: "M-7.5-5H3L8 0 3 5H-7.5Z",
  bubble: "M-7-6H7V3.5H0L-4.5 7.5V3.5H-7Z",
  star: "M0-8 2.5-3 7.8-2.2 4 1.7 4.8 7.2 0 4.6-4.8 7.2-4 1.7-7.8-2.2-2.5-3Z",
  bookmark: "M-5.3-7.3H5.3V7.5L0 3.5-5.3 7.5Z",
  triangle: "M0-7 7.7 6.3H-7.7Z",
  pentagon: "M0-7.5 7.5-2 4.6 6.8H-4.6L-7.5-2Z",
  chevron: "M-7.5-6H2.5L7.5 0 2.5 6H-7.5L-3 0Z",
  cross: "M-2.5-7H2.5V-2.5H7V2.5H2.5V7H-2.5V2.5H-7V-2.5H-2.5Z",
  hourglass: "M-6-7H6L1.8 0 6 7H-6L-1.8 0Z",
  shield: "M0-7.5 6.5-5V1Q6 5.5 0 8-6 5.5-6.5 1V-5Z",
  funnel: "M-7.7-6.3H7.7L0 7Z",
  folder: "M-7.5-6H-2L0-3.8H7.5V6H-7.5Z",
  commit: "M-8-.6H-4.5A4.5 4.5 0 0 1 4.5-.6H8V.6H4.5A4.5 4.5 0 0 1-4.5.6H-8Z",
};
const HUES = [255, 150, 65, 305, 20, 200, 345, 110, 280, 175, 42, 228];

const PROFILED = new Set(["Person", "Team", "Project", "Folder", "File", "Library"]);

const looks = new Map(
  Object.entries({
    Person: [255, "circle"],
    Team: [305, "hexagon"],
    Project: [150, "square"],
    Decision: [65, "diamond"],
    Document: [200, "page"],
    Ticket: [20, "tag"],
    ChatThread: [345, "bubble"],
    Topic: [110, "star"],
    Folder: [228, "folder"],
    File: [175, "page"],
    Commit: [280, "commit"],
    Release: [345, "tag"],
    Library: [42, "hexagon"],
    Rule: [20, "shield"],
    PullRequest: [305, "chevron"],
    Memory: [280, "bookmark"],
    Agent: [228, "pentagon"],
    Session: [175, "hourglass"],
    Episode: [42, "circle"],
    Handoff: [345, "chevron"],
    Plan: [200, "funnel"],
    Step: [228, "square"],
    Task: [255, "tag"],
    Problem: [42, "triangle"],
    Attempt: [305, "chevron"],
    Solution: [175, "hexagon"],
    Failure: [20, "cross"],
    Outcome: [150, "shield"],
    Lesson: [65, "star"],
  }),
);
const huesTaken = new Set();

/** A label of the tenant's own schema takes its look from its name, passing over hues that are already in use. */
function invent(label) {
  const hash = [...label].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 65_521, 7);
  const order = HUES.map((_, step) => (hash + step) % HUES.length);
  const index = order.find((candidate) => !huesTaken.has(candidate));
  huesTaken.add(index);
  const shapes = Object.keys(SHAPES);
  return [HUES[index ?? order[0]], shapes[index ?? hash % shapes.length]];
}

function look(label) {
  if (!looks.has(label)) looks.set(label, invent(label));
  return looks.get(label);
}

/** Gives an element the label's colours, which the style sheets derive from `--hue`. */
export function tinted(element, label) {
  element.classList.add("tinted");
  element.style.setProperty("--hue", look(label)[0]);
  return element;
}

export const outlineOf = (label) => SHAPES[look(label)[1]];

export function shape(label, attributes = {}) {
  return svg("path", { class: "shape", d: outlineOf(label), ...attributes });
}

export function glyph(label) {
  return tinted(svg("svg", { class: "glyph", viewBox: "-9 -9 18 18", "aria-hidden": true }, shape(label)), label);
}

export const hasProfile = (node) => PROFILED.has(node.label);

/**
 * Where a node opens: on its profile if its kind has one, or else in Explore. A node with a `tenant` of its own opens
 * there, and nowhere if that would need a token that is not held.
 */
export function routeTo(node) {
  const here = currentRoute().tenant;
  const { tenant = here } = node;
  if (tokenFor(here) && !tokenFor(tenant)) return null;
  return { tenant, view: hasProfile(node) ? "profile" : "explore", node: node.id };
}

export const nodeLink = (node) => nodeLinkTo(node, routeTo(node));

export function nodeLinkTo(node, route) {
  const attributes = { class: ["node-link", node.superseded && "struck"], title: heading(node.label) };
  const name = [glyph(node.label), h("bdi", {}, node.name), node.hint && [" ", h("small", {}, node.hint)]];
  return route ? link(route, attributes, name) : h("span", attributes, name);
}
