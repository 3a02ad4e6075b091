import { currentRoute } from "./route.js";
import { tokenFor } from "./tokens.js";

/** A request that failed. `status` is 0 where the server could not be reached at all. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** An integer that a float cannot hold stays as it was written. */
function keepingDigits(key, value, { source } = {}) {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(source)
    ? JSON.rawJSON(source)
    : value;
}

async function request(path, { token = tokenFor(currentRoute().tenant), headers = {}, ...options }) {
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers: { ...headers, ...authorization } });
  } catch {
    options.signal?.throwIfAborted();
    throw new ApiError(0, "The server did not answer.");
  }
  const body = await response
    .text()
    .then((text) => JSON.parse(text, keepingDigits))
    .catch(() => null);
  options.signal?.throwIfAborted();
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.reason ?? `The server answered with status ${response.status}.`);
}

function withTenant(fields) {
  const all = Object.entries({ tenant: currentRoute().tenant, ...fields });
  return all.filter(([, value]) => value != null && value !== "");
}

export function get(path, query = {}, options = {}) {
  return request(`${path}?${new URLSearchParams(withTenant(query))}`, options);
}

export function post(path, fields, options = {}) {
  const body = JSON.stringify(Object.fromEntries(withTenant(fields)));
  return request(path, { ...options, method: "POST", body, headers: { "Content-Type": "application/json" } });
}
