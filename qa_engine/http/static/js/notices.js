// Whole-page states: nothing imported yet, a token is needed, something is down.
import { ApiError, get } from "./api.js";
import { button, h } from "./dom.js";
import { icon } from "./icons.js";
import { currentRoute, go, link } from "./route.js";
import { keepToken } from "./tokens.js";
import { code } from "./widgets.js";

function notice({ title, symbol, tone = "info" }, ...body) {
  const mark = h("span", { class: ["mark", tone] }, icon(symbol));
  const role = tone === "bad" ? "alert" : null;
  return { title, element: h("section", { class: "notice panel", role }, mark, h("h1", {}, title), body) };
}

const retry = (text) => button({ id: "retry", class: "primary", onclick: () => go(currentRoute()) }, text);
const step = (text, command) => [h("h2", {}, text), code(command)];
export const tenantOption = (tenant) => (/^\w[\w.-]*$/.test(tenant ?? "") ? ` --tenant ${tenant}` : "");

function tenantLinks(tenants) {
  return h(
    "div",
    { class: "chips" },
    tenants.map((tenant) => link({ tenant }, { class: "chip" }, tenant)),
  );
}

export function emptyInstall(tenant) {
  const option = tenantOption(tenant);
  return notice(
    { title: "There is nothing to ask about yet", symbol: "inbox" },
    h("p", {}, "Run one of these where qa-engine is installed."),
    step("Import a repository, a Jira or Slack export, or a spreadsheet", `qa import PATH${option}`),
    step("Load a graph file", `qa load FILE${option}`),
    step("Or try a synthetic company first", `qa demo${option}`),
    retry("Check again"),
  );
}

export function chooseTenant(tenants) {
  return notice(
    { title: "Choose a tenant", symbol: "fork" },
    h("p", {}, "Each tenant is a graph of its own."),
    tenantLinks(tenants),
  );
}

/** `error` is the refusal that led here, if one did. */
export function tokenForm(error) {
  const route = currentRoute();
  const field = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "off",
    "aria-describedby": "token-fault",
  });
  const onThisDevice = h("input", { type: "checkbox" });
  const fault = h("p", { id: "token-fault", class: "fault", role: "alert" }, error?.refusedToken && error.message);

  async function onsubmit(event) {
    event.preventDefault();
    const token = field.value.trim();
    try {
      if (!/^[!-~]+$/.test(token)) throw new ApiError(401);
      const { default: tenant } = await get("tenants", {}, { token });
      keepToken(tenant, token, { onThisDevice: onThisDevice.checked });
      go(error ? { ...route, tenant } : { tenant });
    } catch (refusal) {
      const reasons = { 401: "That token is not valid, or was revoked.", 403: "That token is for another tenant." };
      fault.textContent = reasons[refusal.status] ?? refusal.message;
      field.select();
    }
  }

  const page = notice(
    { title: "Enter your access token", symbol: "lock" },
    h(
      "p",
      {},
      route.tenant
        ? ["The tenant ", h("b", {}, route.tenant), " needs a token."]
        : "Each token opens one tenant of this server.",
    ),
    h(
      "form",
      { class: "token-form", onsubmit },
      h("label", { for: field.id }, "Token"),
      field,
      fault,
      h("label", { class: "check" }, onThisDevice, "Remember it on this device"),
      h("button", { class: "primary" }, "Continue"),
    ),
    step("Whoever runs this server can make one", `qa token create${tenantOption(route.tenant) || " --tenant TENANT"}`),
  );
  return { ...page, mounted: () => field.focus() };
}

/** The page for a request that failed. */
export function failure(error, tenants) {
  const problem = (title, ...body) => notice({ title, symbol: "alert", tone: "bad" }, body, retry("Try again"));
  const reason = h("p", {}, error.message);
  switch (error.status) {
    case 401:
    case 403:
      return tokenForm(error);
    case 404:
      return notice({ title: "There is no such tenant", symbol: "empty", tone: "warn" }, reason, tenantLinks(tenants));
    case 400:
      return notice(
        { title: "That could not be opened", symbol: "empty", tone: "warn" },
        reason,
        link({ view: currentRoute().view.replace("profile", "explore") }, { class: "chip" }, "Start again"),
      );
    case 0:
      return problem(
        "The server cannot be reached",
        h("p", {}, "Check your connection, and that ", h("code", {}, "qa serve"), " is running."),
      );
    case 503: {
      const title = "The database is not available";
      return problem(title, h("p", {}, error.message.replace(`${title}. `, "")));
    }
    default:
      if (!(error instanceof ApiError)) reportError(error);
      return problem("That did not work", reason);
  }
}
