// Small pieces that several views share.
import { announce, button, disclosure, externalLink, h } from "./dom.js";
import { heading, moment, valueText } from "./format.js";
import { icon } from "./icons.js";
import { keep, kept } from "./place.js";

const LONG_STRUCTURE = 120;

/** `tone` is one of good, warn, bad, info and plain. */
export const badge = (text, tone = "plain") => h("span", { class: ["badge", tone] }, text);

/** A bar filled to `share`, from 0 to 1. The figure always stands beside it as text. */
export function bar(share) {
  const filled = h("span");
  filled.style.width = `${Math.max(0, Math.min(1, share)) * 100}%`;
  return h("span", { class: "bar", "aria-hidden": true }, filled);
}

/** A long structure, such as an importer's record of what it stated, stays folded until it is asked for. */
function factValue(value) {
  if (typeof value === "string") return externalLink(value);
  const text = valueText(value);
  if (Array.isArray(value) || text.length < LONG_STRUCTURE) return text;
  return disclosure({ class: "listed" }, "JSON", () => code(JSON.stringify(value, null, 2)));
}

export function facts(fields) {
  const rows = Object.entries(fields).filter(([, value]) => value != null && valueText(value) !== "");
  if (!rows.length) return null;
  return h(
    "dl",
    { class: "facts" },
    rows.map(([name, value]) => [h("dt", {}, heading(name)), h("dd", {}, factValue(value))]),
  );
}

/** Where a node or an edge came from, as a link where there is one. */
export function sourceLink({ source, url }) {
  if (!source && !url) return null;
  return externalLink(valueText(url ?? source), valueText(source ?? url));
}

export const time = (iso) => iso && h("time", { datetime: iso }, moment(iso));

/** Short facts in a line, such as who and when. */
export function byline(...parts) {
  return h(
    "p",
    { class: "byline" },
    parts.filter(Boolean).map((part) => [h("span", {}, part), " "]),
  );
}

export function panel(title, aside, ...body) {
  return h("section", { class: "panel" }, h("header", {}, h("h2", {}, title), aside), body);
}

export const code = (text) => h("pre", { tabindex: 0 }, h("code", {}, text));

export function copyButton(label, symbol, text) {
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (!navigator.clipboard) return null;
  const caption = h("span", {}, label);
  async function onclick() {
    caption.textContent = await navigator.clipboard.writeText(text()).then(
      () => "Copied",
      () => "Could not copy",
    );
    announce(caption.textContent);
    setTimeout(() => (caption.textContent = label), 1500);
  }
  return button({ class: "quiet", onclick }, icon(symbol), caption);
}

/** Tabs after the ARIA pattern. `panels` maps each title to a function that builds its content on first use. */
export function tabs(id, label, panels) {
  const builders = Object.values(panels);
  const bodies = builders.map((_, index) =>
    h("div", { id: `${id}-panel-${index}`, role: "tabpanel", "aria-labelledby": `${id}-tab-${index}` }),
  );
  const buttons = Object.keys(panels).map((title, index) =>
    button(
      { id: `${id}-tab-${index}`, role: "tab", "aria-controls": bodies[index].id, onclick: () => select(index) },
      title,
    ),
  );

  function select(chosen) {
    buttons.forEach((tab, index) => {
      tab.setAttribute("aria-selected", index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      bodies[index].hidden = index !== chosen;
    });
    if (chosen !== (kept(`tab ${id}`) ?? 0)) keep(`tab ${id}`, chosen);
    if (!bodies[chosen].hasChildNodes()) bodies[chosen].append(builders[chosen]());
  }

  function onkeydown(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const next = (buttons.indexOf(event.target) + step + buttons.length) % buttons.length;
    select(next);
    buttons[next].focus();
  }

  select(kept(`tab ${id}`) ?? 0);
  return { list: h("div", { class: "segments", role: "tablist", "aria-label": label, onkeydown }, buttons), bodies };
}
