// One page for a person, a team, a package or a path.
import { get } from "../api.js";
import { h } from "../dom.js";
import { exploreView, searchBox } from "../explore/view.js";
import { heading } from "../format.js";
import { glyph } from "../labels.js";
import { amend, link } from "../route.js";
import { badge, facts, sourceLink } from "../widgets.js";
import { activityPanel } from "./activity.js";
import { dependencyPanel } from "./dependencies.js";
import { FIRST_ROWS, sectionPanel } from "./sections.js";

// The rest of a node's properties are a step away, in Explore.
const HEADLINE = [
  "title",
  "location",
  "joined",
  "status",
  "launch",
  "path",
  "version",
  "license",
  "ecosystem",
  "language",
];
const PEOPLE = ["owners", "reviewers", "leads", "members", "teams", "manager", "reports"];
const BESIDE = [
  ...PEOPLE,
  "owned",
  "projects",
  "expertise",
  "lessons",
  "memories",
  "dependencies",
  "dependents",
  "libraries",
  "contents",
];
const BELOW = ["commits", "decisions", "documents", "tickets", "workers"];

function header({ node, properties, within }) {
  const kind = properties.head ? "Repository" : properties.ecosystem ? "Package" : heading(node.label);
  const crumb = (folder) =>
    link({ view: "profile", node: folder.id }, { class: "crumb" }, folder.name.split("/").at(-1));
  const source = sourceLink(properties);
  const shown = HEADLINE.filter((name) => name in properties && properties[name] !== node.name);
  return h(
    "header",
    { class: "profile-header" },
    h(
      "p",
      { class: "eyebrow" },
      glyph(node.label),
      kind,
      h("span", {}, within.map(crumb)),
      node.superseded && badge("Superseded"),
    ),
    h(
      "div",
      { class: "spread" },
      h("h1", {}, h("bdi", {}, node.name)),
      h(
        "div",
        { class: "chips" },
        link({ q: `Tell me about ${node.id}` }, { class: "chip" }, "Ask about it"),
        link({ view: "explore", node: node.id }, { class: "chip" }, "All properties and connections"),
      ),
    ),
    typeof properties.description === "string" && h("p", { class: "description" }, properties.description),
    facts(Object.fromEntries(shown.map((name) => [name, properties[name]]))),
    source && h("p", { class: "hint" }, "Source ", source),
  );
}

function unowned({ node, properties, sections }) {
  if (sections.owners || !properties.repository || node.label === "Library") return null;
  return h("p", { class: "vacant" }, "No ownership rule covers it.");
}

export async function profileView(route, signal) {
  const query = { id: route.node, limit: FIRST_ROWS };
  const [profile, activity] = await Promise.all(
    ["explore/profile", "explore/activity"].map((path) => get(path, query, { signal })),
  );
  const { sections } = profile;
  const active = activityPanel(profile.node, activity, signal);
  // A label of a tenant's own schema may share a name with one that has a profile, and nothing else.
  if (!active && !Object.keys(sections).length) {
    amend({ view: "explore" });
    return exploreView(route, signal);
  }
  const drawing = dependencyPanel(profile, signal);
  const panels = (names) => names.filter((name) => name in sections).map((name) => sectionPanel(profile, name, signal));
  const columns = [
    [active, drawing?.element, ...panels(BELOW)],
    [unowned(profile), ...panels(BESIDE)],
  ].filter((column) => column.some(Boolean));
  const body = h(
    "div",
    { class: "profile" },
    columns.map((column) => h("div", { class: "stack" }, column)),
  );
  return {
    title: profile.node.name,
    element: h("div", { class: "page" }, searchBox(route), header(profile), body),
    mounted: drawing?.mounted,
  };
}
