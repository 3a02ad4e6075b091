// Draws the view that the address names.
import { get } from "./api.js";
import { askView } from "./ask/view.js";
import { replace } from "./dom.js";
import { exploreView } from "./explore/view.js";
import { drawMasthead } from "./masthead.js";
import { memoryView } from "./memory/view.js";
import { chooseTenant, emptyInstall, failure, tokenForm } from "./notices.js";
import { leavePage, restoreScroll } from "./place.js";
import { profileView } from "./profile/view.js";
import { amend, currentRoute, watchRoute } from "./route.js";
import { dropToken, tenantsWithTokens, tokenFor, tokenOwner } from "./tokens.js";

const VIEWS = { ask: askView, explore: exploreView, profile: profileView, memory: memoryView };
const main = document.getElementById("main");
let drawing;
let drawnTenant;
let known = { tenants: tenantsWithTokens(), status: null };

/** A token that the server no longer knows is dropped. Where the address names no tenant, the next one is tried. */
async function listTenants(signal) {
  const { tenant } = currentRoute();
  try {
    return await get("tenants", { tenant: null }, { signal });
  } catch (error) {
    if (error.status !== 401 || !tokenFor(tenant)) throw error;
    dropToken(tokenOwner(tenant));
    known.tenants = tenantsWithTokens();
    if (!tenant && tokenFor(tenant)) return listTenants(signal);
    throw Object.assign(error, { refusedToken: true });
  }
}

/** Learns the tenants and the graph's size, and puts the tenant in the address so that a shared link names it. */
async function survey(signal) {
  const listing = await listTenants(signal);
  known = { tenants: [...new Set([...listing.tenants, ...tenantsWithTokens()])].sort(), status: null };
  const tenant = currentRoute().tenant || listing.default || (listing.tenants.length === 1 && listing.tenants[0]);
  if (tenant) amend({ tenant });
  if (!tenant || !listing.tenants.length) return { isEmpty: !listing.tenants.length };
  const [status, sources] = await Promise.all(["status", "explore/sources"].map((path) => get(path, {}, { signal })));
  Object.assign(known, { status, sources });
  return { isEmpty: !status.nodes };
}

async function buildPage(view, signal) {
  if (currentRoute().view === "token") {
    known.status = null;
    return tokenForm();
  }
  const { isEmpty } = await survey(signal);
  if (isEmpty) return emptyInstall(currentRoute().tenant);
  return known.status ? VIEWS[view](currentRoute(), signal, known.status) : chooseTenant(known.tenants);
}

function faultPage(error) {
  if (error.status !== 400) known.status = null;
  const { tenant } = currentRoute();
  if (error.status === 503 && tenant && !known.tenants.length) known.tenants = [tenant];
  return failure(error, known.tenants);
}

async function render() {
  const first = !drawing;
  drawing?.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const view = Object.hasOwn(VIEWS, currentRoute().view) ? currentRoute().view : "ask";
  const hadFocus = document.activeElement;
  leavePage();
  main.setAttribute("aria-busy", true);
  // One tenant's data never stands under another's name.
  if (currentRoute().tenant !== drawnTenant) {
    replace(main);
    drawMasthead({ tenants: known.tenants, view });
    document.title = "qa-engine";
  }

  const page = await buildPage(view, signal).catch((error) => !signal.aborted && faultPage(error));
  if (signal.aborted) return;

  drawnTenant = currentRoute().tenant;
  drawMasthead({ ...known, view });
  replace(main, page.element);
  document.title = [page.title, "qa-engine"].filter(Boolean).join(" · ");
  page.mounted?.();
  // Focus that was lost with the old view goes back to the same control, or else to the new content.
  if (document.activeElement === document.body && !first) {
    (document.getElementById(hadFocus.id) ?? page.focus ?? main).focus({ preventScroll: true });
  }
  await restoreScroll(signal);
  if (!signal.aborted) main.removeAttribute("aria-busy");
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
