// An answer's rows and columns. The server sorts, as a page holds only some of the rows.
import { button, h } from "../dom.js";
import { valueText } from "../format.js";
import { icon } from "../icons.js";
import { nodeLink } from "../labels.js";
import { keep, kept } from "../place.js";
import { currentRoute, go } from "../route.js";
import { bar } from "../widgets.js";
import { evidenceList } from "./evidence_list.js";
import { CUT_NOTE, mayBeCut } from "./items.js";

/** In the address, "2" sorts by the third column, and "-2" does so from the top down. */
export function sorting(sort) {
  return /^-?\d+$/.test(sort) ? { sort: Math.abs(Number(sort)), descending: sort.startsWith("-") } : {};
}

function columnHead({ name, type }, index) {
  const route = currentRoute();
  const turns = type === "number" ? [`-${index}`, `${index}`] : [`${index}`, `-${index}`];
  const turn = turns.indexOf(route.sort);
  const onclick = () => go({ ...route, sort: turns[turn + 1], offset: 0 }, { stay: true });
  const order = turn < 0 ? null : sorting(route.sort).descending ? "descending" : "ascending";
  const control = button({ id: `sort-${index}`, onclick }, name, icon("down"));
  return h("th", { scope: "col", class: type === "number" && "number", "aria-sort": order }, control);
}

/** A column holds nodes if each of its names is in its row's evidence. One match may be chance: a city called as its state. */
function holdsNodes({ columns, rows, evidence }, at) {
  const isNode = (name, index) => evidence[index].nodes.some((node) => node.name === name);
  return (
    columns[at].type === "node" &&
    rows.every((cells, index) => [cells[at] ?? []].flat().every((name) => isNode(name, index)))
  );
}

/** A name is a link where just one of `nodes` has it. */
function cellContent(cell, nodes) {
  if (cell == null) return h("span", { class: "muted", title: "Not recorded" }, "–");
  if (Array.isArray(cell)) return cell.map((part, index) => [index > 0 && ", ", cellContent(part, nodes)]);
  const named = nodes.filter((node) => node.name === cell);
  return named.length === 1 ? nodeLink(named[0]) : h("bdi", {}, valueText(cell));
}

const cutNote = (evidence) => (mayBeCut({ evidence }) ? h("p", { class: "hint" }, CUT_NOTE) : "");

function evidenceRow(evidence, index, width) {
  const key = `open row ${index}`;
  const cell = h("td", { colspan: width + 1 });
  const row = h("tr", { class: "row-evidence" }, cell);
  const toggle = button({ class: "icon-button", "aria-label": "Evidence for this row", onclick }, icon("right"));
  function show(open) {
    row.hidden = !open;
    toggle.setAttribute("aria-expanded", open);
    if (open && !cell.hasChildNodes()) cell.append(evidenceList(evidence), cutNote(evidence));
  }
  function onclick() {
    keep(key, row.hidden);
    show(row.hidden);
  }
  show(kept(key) ?? false);
  return { row, toggle };
}

/** With `largest`, the last column is drawn as bars as well. */
export function answerTable(shown, largest) {
  const { columns, rows, evidence } = shown;
  const linked = columns.map((_, at) => holdsNodes(shown, at));
  const lines = rows.map((cells, index) => {
    const proof = evidence[index];
    const { row, toggle } = evidenceRow(proof, index, columns.length + (largest ? 1 : 0));
    const data = cells.map((cell, at) =>
      h("td", { class: columns[at].type === "number" && "number" }, cellContent(cell, linked[at] ? proof.nodes : [])),
    );
    const share = largest > 0 && h("td", { class: "share" }, bar(cells.at(-1) / largest));
    return [h("tr", {}, data, share, h("td", { class: "opener" }, toggle)), row];
  });
  const last = h("th", { scope: "col" }, h("span", { class: "visually-hidden" }, "Evidence"));
  const head = h("thead", {}, h("tr", {}, columns.map(columnHead), largest > 0 && h("td"), last));
  const table = h("table", {}, head, h("tbody", {}, lines));
  return h("div", { class: "table-frame", tabindex: 0, role: "region", "aria-label": "The answer as a table" }, table);
}
