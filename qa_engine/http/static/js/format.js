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

export function valueText(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  // Four digits may be a year, which takes no separator.
  if (typeof value === "number") return Math.abs(value) < 10_000 ? String(value) : number(value);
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
