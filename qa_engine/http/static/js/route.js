// The address says what is shown, so Back works and any view can be shared.
import { h } from "./dom.js";
import { keepScroll, kept } from "./place.js";

const SINGLE = [
  "tenant",
  "view",
  "q",
  "as",
  "limit",
  "behind",
  "sort",
  "offset",
  "node",
  "selected",
  "label",
  "tab",
  "only",
];
const REPEATED = ["after", "open", "hide"];
let onChange = () => {};

export function currentRoute() {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...SINGLE.map((key) => [key, query.get(key) ?? ""]),
    ...REPEATED.map((key) => [key, query.getAll(key)]),
  ]);
}

/** The address of `route`, in the current tenant unless it names another. */
export function address(route) {
  const full = { tenant: currentRoute().tenant, ...route };
  const query = new URLSearchParams(SINGLE.filter((key) => full[key]).map((key) => [key, full[key]]));
  for (const key of REPEATED) for (const value of full[key] ?? []) query.append(key, value);
  return `?${query}`;
}

/** Corrects the address without a new history entry or a redraw. */
export function amend(changes) {
  history.replaceState(history.state, "", address({ ...currentRoute(), ...changes }));
}

/** With `stay`, the new page is scrolled as far as this one. */
export function go(route, { stay = false } = {}) {
  const target = address(route);
  keepScroll();
  if (target !== address(currentRoute())) history.pushState(stay ? { scroll: kept("scroll") } : null, "", target);
  onChange();
}

/** Draws the page anew, as it stands. */
export const refresh = () => go(currentRoute());

export function link(route, attributes, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(route);
  };
  return h("a", { href: address(route), onclick, ...attributes }, children);
}

export function watchRoute(listener) {
  onChange = listener;
  addEventListener("popstate", listener);
}
