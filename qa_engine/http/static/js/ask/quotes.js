// Passages of the organisation's own text. They are set apart from answers, as nothing here has checked them.
import { externalLink, h } from "../dom.js";
import { heading } from "../format.js";
import { icon } from "../icons.js";
import { nodeLink } from "../labels.js";
import { badge, byline, time } from "../widgets.js";

const MATCHES = { close: ["Close match", "info"], loose: ["Loose match", "plain"] };

/** The server counts code points, where a string here counts UTF-16 units. */
function marked(text, marks) {
  const letters = [...text];
  const cuts = [0, ...marks.flat(), letters.length];
  return cuts.slice(1).map((end, index) => {
    const part = letters.slice(cuts[index], end).join("");
    return index % 2 ? h("mark", {}, part) : part;
  });
}

function whereFrom({ path, lines, source, url }) {
  const range = lines && (lines[0] === lines[1] ? `line ${lines[0]}` : `lines ${lines[0]}–${lines[1]}`);
  const text = path ? [path, range].filter(Boolean).join(", ") : (source ?? url);
  return text && externalLink(url ?? "", text);
}

function passage(quote) {
  const title = quote.id ? nodeLink({ ...quote, name: quote.title }) : h("bdi", {}, quote.title);
  const headings = (quote.heading?.split(" > ") ?? []).map((name) => h("bdi", { class: "crumb" }, name));
  return h(
    "li",
    { class: "panel passage" },
    h(
      "div",
      { class: "spread" },
      h("h3", {}, title, headings),
      h(
        "span",
        { class: "chips" },
        quote.status && badge(heading(quote.status), "warn"),
        badge(...MATCHES[quote.match]),
      ),
    ),
    h("blockquote", {}, marked(quote.text, quote.marks ?? [])),
    byline(whereFrom(quote), quote.repository, time(quote.date)),
  );
}

export function quoteList({ quotes, status }) {
  if (!quotes?.length) return null;
  const title = status === "answered" ? "Passages to read as well" : "Not an answer: passages that may help";
  return h(
    "section",
    { class: "aside-answer quotes" },
    h("h2", { class: "status" }, h("span", { class: "mark plain" }, icon("quote")), title),
    h(
      "p",
      { class: "hint" },
      "Quoted word for word, and found by their words alone. Read them before you rely on them.",
    ),
    h("ul", { class: "stack" }, quotes.map(passage)),
  );
}
