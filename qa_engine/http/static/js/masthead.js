// What is always visible: the views, the tenant, the backend and the graph's size.
import { h, replace } from "./dom.js";
import { count } from "./format.js";
import { freshness } from "./freshness.js";
import { iconButton } from "./icons.js";
import { currentRoute, go, link } from "./route.js";
import { load, save } from "./stored.js";
import { dropToken, tokenFor } from "./tokens.js";
import { badge } from "./widgets.js";

const VIEW_TITLES = { ask: "Ask", explore: "Explore", memory: "Memory" };
const root = document.documentElement;
root.dataset.theme = load("theme") ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  save("theme", root.dataset.theme || null);
}

function tenantPicker(tenants) {
  const { tenant, view } = currentRoute();
  if (!tenants.length) return null;
  const options = [
    !tenants.includes(tenant) && h("option", { value: "", selected: true, disabled: true }, "Choose…"),
    tenants.map((name) => h("option", { value: name, selected: name === tenant }, name)),
    tokenFor() && h("option", { value: "" }, "Enter another token…"),
  ];
  const sameView = { token: "", profile: "explore" }[view] ?? view;
  const onchange = ({ target }) => go({ tenant: target.value, view: target.value ? sameView : "token" });
  return h("label", { class: "tenant" }, h("span", {}, "Tenant"), h("select", { id: "tenant", onchange }, options));
}

function graphStatus(status, sources) {
  if (!status) return null;
  return [
    freshness(sources),
    h("span", { class: "backend" }, `FalkorDB ${status.version}`),
    h("span", { class: "size" }, `${count(status.nodes, "node")} · ${count(status.edges, "edge")}`),
    status.synthetic && badge("Synthetic data", "warn"),
  ];
}

export function drawMasthead({ view, tenants, status, sources }) {
  const { tenant } = currentRoute();
  const signOut = () => {
    dropToken(tenant);
    go({ tenant: "" });
  };
  const parts = {
    views: Object.entries(VIEW_TITLES).map(([name, title]) =>
      link(
        { view: name === "ask" ? "" : name },
        { id: `view-${name}`, "aria-current": name === view.replace("profile", "explore") ? "page" : null },
        title,
      ),
    ),
    "graph-status": graphStatus(status, sources),
    controls: [
      tenantPicker(tenants),
      iconButton("theme", "Switch between light and dark", switchTheme),
      tenant && tokenFor(tenant) && iconButton("leave", "Forget this token", signOut),
    ],
  };
  for (const [id, children] of Object.entries(parts)) replace(document.getElementById(id), children);
}
