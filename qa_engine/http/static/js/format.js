export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 6 });

export const count = (total, one, many = `${one}s`) => `${number(total)} ${total === 1 ? one : many}`;

/** "DEPENDS_ON" and "ChatThread" as a person would write them: "depends on", "chat thread". */
export function words(identifier) {
  return identifier
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replaceAll("_", " ")
    .trim()
    .toLowerCase();
}

export function heading(identifier) {
  return words(identifier).replace(/^./u, (first) => first.toUpperCase());
}

/** A stored number takes no separators: it may be a year, a postcode or a key. */
export function valueText(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** An ISO time in the reader's own zone. */
export function moment(iso) {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return iso;
  if (!iso.includes("T")) return date.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** "ChatThread" and 3 as "3 chat threads". */
export function counted(total, label) {
  const one = words(label);
  const many = one === "person" ? "people" : one.replace(/([^aeiou])y$/, "$1ie").replace(/(s|x|ch|sh)$/, "$1e") + "s";
  return count(total, one, many);
}

/** "2026-03" as "Mar 2026". */
export function monthName(month) {
  return new Date(`${month}-01`).toLocaleDateString("en", { year: "numeric", month: "short", timeZone: "UTC" });
}

const SECONDS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };

export function ago(iso) {
  const seconds = (Date.now() - new Date(iso)) / 1000;
  const unit = Object.keys(SECONDS).find((name) => seconds >= SECONDS[name]);
  return unit ? `${count(Math.floor(seconds / SECONDS[unit]), unit)} ago` : "just now";
}

export const shortHash = (commit) => commit.slice(0, 7);
