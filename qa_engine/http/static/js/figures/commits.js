// Commits as a timeline: a rail with a dot for each, and the day beside the first of that day.
import { externalLink, h } from "../dom.js";
import { shortHash } from "../format.js";
import { byline, time } from "../widgets.js";

/** The parts of one row. `previous` is the commit above it. */
export function commitLine(title, { date, author, commit, url }, previous) {
  const hash = commit && (url ? externalLink(url, shortHash(commit)) : shortHash(commit));
  return [
    h("span", { class: ["day", date === previous?.date && "repeated"] }, time(date)),
    h("span", { class: "commit-text" }, title, byline(author, hash && h("span", { class: "hash" }, hash))),
  ];
}
