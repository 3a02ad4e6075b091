// SVG does not wrap text, so names are measured and broken here. The sizes are those of graph.css.
import { heading, words } from "../format.js";

export const CARD = { textLeft: 33, padding: 10, lineHeight: 16, kindHeight: 14, margin: 6 };
export const CAPTION_LINE_HEIGHT = 13;
// The width and the number of lines that a name may take.
const NAME_ROOM = { narrow: [96, 3], usual: [152, 2], wide: [290, 1] };

const pen = document.createElement("canvas").getContext("2d");
const family = getComputedStyle(document.body).fontFamily;
const graphemes = new Intl.Segmenter();
const wrapped = new Map();

function widthOf(text, font) {
  pen.font = `${font} ${family}`;
  return pen.measureText(text).width;
}

/** Breaks after a space or punctuation where it can, and ends with an ellipsis what does not fit. */
function breakLines(text, font, width, maxLines) {
  const lines = [];
  let rest = [...graphemes.segment(text.slice(0, 300).replace(/\s+/g, " ").trim())].map(({ segment }) => segment);
  while (rest.length && lines.length < maxLines) {
    const last = lines.length === maxLines - 1;
    const fits = (end, suffix = "") => widthOf(rest.slice(0, end).join("") + suffix, font) <= width;
    if (fits(rest.length)) return [...lines, rest.join("").trim()];
    let end = 1;
    while (fits(end + 1, last ? "…" : "")) end++;
    const gap = rest
      .slice(0, end + 1)
      .findLastIndex((letter, at) => letter === " " || (at < end && /[-/_.]/.test(letter)));
    if (!last && gap > 0) end = gap + 1;
    lines.push(rest.slice(0, end).join("").trim() + (last ? "…" : ""));
    rest = rest.slice(end);
  }
  return lines;
}

function wrap(text, font, width, maxLines) {
  const key = `${font} ${width} ${maxLines} ${text}`;
  if (!wrapped.has(key)) {
    const lines = breakLines(text, font, width, maxLines);
    wrapped.set(key, { lines, width: Math.max(0, ...lines.map((line) => widthOf(line, font))) });
  }
  return wrapped.get(key);
}

/** The small line above a card's name. */
export const kindOf = (node) =>
  [heading(node.label), node.hint, node.superseded && "superseded"].filter(Boolean).join(" · ");

export function measureCard(node, cards) {
  const name = wrap(node.name, "500 13px", ...NAME_ROOM[cards]);
  const kind = wrap(kindOf(node), "400 10.5px", 400, 1);
  return {
    lines: name.lines,
    width: Math.ceil(CARD.textLeft + Math.max(name.width, kind.width) + CARD.padding),
    height: 2 * CARD.margin + CARD.kindHeight + name.lines.length * CARD.lineHeight,
  };
}

export function measureCaption(edge, narrow) {
  const { lines, width } = wrap(words(edge.type), "500 11px", narrow ? 70 : 130, 2);
  return { lines, width: Math.ceil(width) + 14, height: lines.length * CAPTION_LINE_HEIGHT + 6 };
}
