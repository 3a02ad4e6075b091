// An answer's items or rows, with their evidence.
import { disclosure, h } from "../dom.js";
import { valueText } from "../format.js";
import { code, copyButton, tabs } from "../widgets.js";
import { extent, pageControls } from "./controls.js";
import { evidenceGraph } from "./evidence_graph.js";
import { evidenceList, sourceList } from "./evidence_list.js";
import { areCommits, CUT_NOTE, itemList, itemTitle, mayBeCut } from "./items.js";
import { answerTable } from "./table.js";

const OPEN_LISTS = 50;

export function query({ cypher, parameters }) {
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

/** A row is drawn as an item would be: the node that its first cell names, if any, with the row's evidence. */
function rowsAsItems({ rows, evidence }) {
  return evidence.map((ofRow, index) => {
    const name = valueText(rows[index][0] ?? "–");
    return { ...ofRow.nodes.find((node) => node.name === name), name, evidence: ofRow };
  });
}

function evidencePanel(answer, items) {
  const graph = evidenceGraph({ ...answer, answers: items });
  const listed = (item, index) =>
    disclosure({ class: "listed", open: index < OPEN_LISTS }, itemTitle(item), () => evidenceList(item.evidence));
  const views = tabs("evidence", "Ways to see the evidence", {
    Graph: () => graph.element,
    List: () =>
      h("div", { class: "panel-body" }, items.length > 1 ? items.map(listed) : evidenceList(items[0].evidence)),
    Sources: () => h("div", { class: "panel-body" }, sourceList(items)),
    Cypher: () => query(answer),
  });
  const element = h(
    "section",
    { class: "panel evidence" },
    h("header", {}, h("h2", {}, "Evidence"), graph.pager, views.list),
    views.bodies,
    items.some(mayBeCut) && h("p", { class: "hint cut" }, CUT_NOTE),
  );
  return { ...graph, element };
}

/** `answer` holds one page, of at most `limit`. `actions` stand in the list's header. */
export function proof(answer, actions) {
  const { table, answers, offset = 0, total, limit, largest } = answer;
  const items = table ? rowsAsItems(table) : answers;
  const evidence = items.length > 0 && evidencePanel(answer, items);
  const title = extent({ offset, total, shown: (table?.rows ?? answers).length }, table ? "row" : "item");
  const results = h(
    "section",
    { class: "panel results" },
    h("header", {}, h("h2", {}, title), actions),
    table ? answerTable(table, largest) : itemList(answer, evidence.point),
    limit && pageControls({ offset, limit, total }),
  );
  const layout = table ? "tabular" : areCommits(answers) && "even";
  return { element: h("div", { class: ["proof", layout] }, results, evidence.element), mounted: evidence.mounted };
}
