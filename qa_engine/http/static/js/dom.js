// Every element is built here, from text nodes and attributes, so a name that holds markup stays text.
import { keep, kept } from "./place.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      if (value) element.addEventListener(name.slice(2), value);
    } else if (name === "class") {
      element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    } else if (name.startsWith("aria-") && value != null) {
      element.setAttribute(name, String(value));
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return replace(element, children);
}

/** Sets an element's children. Lists are flattened; null, false and "" are left out. */
export function replace(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""),
  );
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes, ...children) {
  return h("button", { type: "button", ...attributes }, children);
}

/** A link to another site, or plain text where the address is not http(s). */
export function externalLink(address, text = address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return h("span", {}, text);
  return h("a", { class: "external", href: address, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** A disclosure whose body is built when it is first opened. One with a `key` is found again as it was left. */
export function disclosure({ key, open = false, ...attributes }, summary, buildBody) {
  const wasOpen = () => (key && kept(`open ${key}`)) ?? open;
  const details = h("details", { ...attributes, open: wasOpen() }, h("summary", {}, summary));
  details.addEventListener("toggle", () => key && details.open !== wasOpen() && keep(`open ${key}`, details.open));
  const build = () => details.childElementCount === 1 && details.append(buildBody());
  details.addEventListener("toggle", build);
  if (details.open) build();
  return details;
}

/** Tells a screen reader what just happened. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}
