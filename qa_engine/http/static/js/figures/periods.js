// Years, quarters, months and days as whole numbers, so that a chart can space them truly.

const DAY_MS = 86_400_000;
const UNITS = [
  [/^(\d{4})$/, (year) => year],
  [/^(\d{4})-Q([1-4])$/, (year, quarter) => 4 * year + quarter],
  [/^(\d{4})-(\d\d)$/, (year, month) => 12 * year + month - 1],
  [/^(\d{4})-(\d\d)-(\d\d)$/, (year, month, day) => Date.UTC(year, month - 1, day) / DAY_MS],
];

/** `[period, number]` pairs as points in order of time, or null unless they are different periods of one length. */
export function seriesOf(pairs) {
  const unit = UNITS.find(([pattern]) => pairs.every(([period]) => pattern.test(period)));
  const isSeries = unit && pairs.every(([, value]) => typeof value === "number");
  if (!isSeries || pairs.length < 2 || new Set(pairs.map(([period]) => period)).size < pairs.length) return null;
  const [pattern, position] = unit;
  const point = ([name, value]) => ({
    name: String(name),
    value,
    at: position(...pattern.exec(name).slice(1).map(Number)),
  });
  return pairs.map(point).sort((a, b) => a.at - b.at);
}

const monthNumber = (month) => 12 * Number(month.slice(0, 4)) + Number(month.slice(5, 7)) - 1;

/** Every month from one to another, both included, as "2026-03". */
export function monthsBetween(first, last) {
  const name = (at) => `${String(Math.floor(at / 12)).padStart(4, "0")}-${String((at % 12) + 1).padStart(2, "0")}`;
  return Array.from({ length: monthNumber(last) - monthNumber(first) + 1 }, (_, step) =>
    name(monthNumber(first) + step),
  );
}
