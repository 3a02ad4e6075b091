import { button, svg } from "./dom.js";

const STROKES = {
  search: "M9 15A6 6 0 1 0 9 3a6 6 0 0 0 0 12Zm4.5-1.5L17 17",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  cross: "m5.5 5.5 9 9m0-9-9 9",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M3.5 7.5v-4h4m5 0h4v4m0 5v4h-4m-5 0h-4v-4",
  left: "m12 5-5 5 5 5",
  right: "m8 5 5 5-5 5",
  link: "m8.5 11.5 3-3M9 6l1.3-1.3a3.5 3.5 0 0 1 5 5L14 11m-3 3-1.3 1.3a3.5 3.5 0 0 1-5-5L6 9",
  copy: "M7.5 7.5h9v9h-9v-9Zm-2 5h-2v-9h9v2",
  bookmark: "M5 3h10v14l-5-4-5 4V3Z",
  theme: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14Zm0-14v14m0-10.5 3-2.8M10 10.5l5.6-4.7M10 14.5l6.9-5.7",
  empty: "M10 16.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13Zm-7 .5L17 3",
  fork: "M10 17v-6L4.5 4.5M10 11l5.5-6.5M4 8.5V4h4.5m3 0H16v4.5",
  question: "M6.5 7a3.5 3.5 0 1 1 5.2 3c-1.1.7-1.7 1.3-1.7 2.7m0 3.3v.1",
  alert: "M10 3 2.5 16.5h15L10 3Zm0 5v4m0 2.3v.1",
  lock: "M4.5 9h11v8h-11V9ZM7 9V6a3 3 0 0 1 6 0v3",
  inbox: "M10 3v9m-3.5-3.5L10 12l3.5-3.5M3.5 12.5v4h13v-4",
  pin: "M7.5 3.5h5l-.5 5 3 3H5l3-3-.5-5Zm2.5 8V17",
  quote: "M8 5.5C5.5 6.5 4 8.5 4 11.5V14h4v-4H4.2M16 5.5c-2.5 1-4 3-4 6V14h4v-4h-3.8",
  down: "m5 8 5 5 5-5",
  play: "M6.5 4.5v11l9-5.5-9-5.5Z",
  pause: "M7 4.5v11m6-11v11",
  leave: "M8 3.5H4v13h4M8.5 10H17m-3-3.5 3.2 3.5-3.2 3.5",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: STROKES[name] }));
}

export function iconButton(name, title, onclick) {
  return button({ class: "icon-button", title, "aria-label": title, onclick }, icon(name));
}
