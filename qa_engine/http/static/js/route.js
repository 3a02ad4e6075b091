// The address is the page's whole state, so Back works and any view can be shared.
import { h } from "./dom.js";

const SINGLE = ["tenant", "view", "q", "as", "limit", "node", "label", "tab"];
let onChange = () => {};

export function currentRoute() {
  const query = new URLSearchParams(location.search);
  return { ...Object.fromEntries(SINGLE.map((key) => [key, query.get(key) ?? ""])), after: query.getAll("after") };
}

/** The address of `route`, in the current tenant unless it names another. */
export function address(route) {
  const full = { tenant: currentRoute().tenant, ...route };
  const query = new URLSearchParams(SINGLE.filter((key) => full[key]).map((key) => [key, full[key]]));
  for (const question of full.after ?? []) query.append("after", question);
  return `?${query}`;
}

/** Corrects the address without a new history entry or a redraw. */
export function amend(changes) {
  history.replaceState(null, "", address({ ...currentRoute(), ...changes }));
}

export function go(route) {
  const target = address(route);
  if (target !== address(currentRoute())) history.pushState(null, "", target);
  scrollTo(0, 0);
  onChange();
}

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
