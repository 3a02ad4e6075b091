// A token opens one tenant, so the page keeps one for each. They never enter the address.
import { load, save } from "./stored.js";

const AREAS = ["localStorage", "sessionStorage"];
const heldIn = (area) => new Map(load("tokens", area) ?? []);
const held = () => new Map(AREAS.flatMap((area) => [...heldIn(area)]));

export const tenantsWithTokens = () => [...held().keys()];

/** Whose token is sent: the tenant's own, or where the address names no tenant, any that is held. */
export const tokenOwner = (tenant) => tenant || tenantsWithTokens().at(-1);

export const tokenFor = (tenant) => held().get(tokenOwner(tenant));

export function dropToken(tenant) {
  for (const area of AREAS) {
    const others = [...heldIn(area)].filter(([name]) => name !== tenant);
    save("tokens", others.length ? others : null, area);
  }
}

export function keepToken(tenant, token, { onThisDevice }) {
  const area = onThisDevice ? "localStorage" : "sessionStorage";
  dropToken(tenant);
  save("tokens", [...heldIn(area), [tenant, token]], area);
}
