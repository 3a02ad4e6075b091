// Draws the view that the address names.
import { get } from "./api.js";
import { askView } from "./ask/view.js";
import { replace } from "./dom.js";
import { exploreView } from "./explore/view.js";
import { drawMasthead } from "./masthead.js";
import { memoryView } from "./memory/view.js";
import { chooseTenant, emptyInstall, failure, tokenForm } from "./notices.js";
import { amend, currentRoute, watchRoute } from "./route.js";
import { tenantsWithTokens } from "./tokens.js";

const VIEWS = { ask: askView, explore: exploreView, memory: memoryView };
const main = document.getElementById("main");
let drawing;
let known = { tenants: tenantsWithTokens(), status: null };

/** Learns the tenants and the graph's size, and puts the tenant in the address so that a shared link names it. */
async function survey(signal) {
  const listing = await get("tenants", { tenant: null }, { signal });
  known = { tenants: [...new Set([...listing.tenants, ...tenantsWithTokens()])].sort(), status: null };
  const tenant = currentRoute().tenant || listing.default || (listing.tenants.length === 1 && listing.tenants[0]);
  if (!tenant || !listing.tenants.length) return;
  amend({ tenant });
  known.status = await get("status", {}, { signal });
}

async function buildPage(view, signal) {
  if (currentRoute().view === "token") {
    known.status = null;
    return tokenForm();
  }
  await survey(signal);
  if (known.status?.nodes) return VIEWS[view](currentRoute(), signal);
  return known.status || !known.tenants.length ? emptyInstall(currentRoute().tenant) : chooseTenant(known.tenants);
}

async function render() {
  const first = !drawing;
  drawing?.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const name = Object.hasOwn(VIEWS, currentRoute().view) ? currentRoute().view : "ask";
  const hadFocus = document.activeElement;
  main.setAttribute("aria-busy", true);

  let page;
  try {
    page = await buildPage(name, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (error.status !== 400) known.status = null;
    const { tenant } = currentRoute();
    if (error.status === 503 && tenant && !known.tenants.length) known.tenants = [tenant];
    page = failure(error, known.tenants);
  }
  if (signal.aborted) return;

  drawMasthead({ ...known, view: name });
  replace(main, page.element).removeAttribute("aria-busy");
  document.title = [page.title, "qa-engine"].filter(Boolean).join(" · ");
  page.mounted?.();
  // Focus that was lost with the old view goes back to the same control, or else to the new content.
  if (document.activeElement === document.body && !first) {
    (document.getElementById(hadFocus.id) ?? page.focus ?? main).focus({ preventScroll: true });
  }
}

document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
addEventListener("keydown", (event) => {
  const box = main.querySelector(".search input");
  if (event.key !== "/" || !box || event.target.matches("input, select")) return;
  event.preventDefault();
  box.focus();
  box.select();
});
watchRoute(render);
render();
