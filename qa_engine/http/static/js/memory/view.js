import { h } from "../dom.js";
import { heading } from "../format.js";
import { link } from "../route.js";
import { handoffs } from "./handoffs.js";
import { lessons } from "./lessons.js";
import { map } from "./map/view.js";
import { memories } from "./memories.js";
import { sessions } from "./sessions.js";

const TABS = { memories, sessions, handoffs, lessons, map };

export async function memoryView(route, signal, status) {
  const current = Object.hasOwn(TABS, route.tab) ? route.tab : "memories";
  const { element, mounted } = await TABS[current](route, signal, status);
  const links = Object.keys(TABS).map((tab) =>
    link({ view: "memory", tab }, { id: `tab-${tab}`, "aria-current": tab === current ? "page" : null }, heading(tab)),
  );
  const header = h(
    "div",
    { class: "spread memory-header" },
    h("h1", {}, "Shared memory"),
    h("nav", { class: "segments", "aria-label": "Kinds of memory" }, links),
  );
  return {
    title: heading(current),
    element: h("div", { class: ["page memory", current === "map" && "wide"] }, header, element),
    mounted,
  };
}
