// Fetches all that an address shows. The server keeps no state, so what is shown depends on the address alone.
import { post } from "../api.js";
import { seriesOf } from "../figures/periods.js";
import { currentRoute } from "../route.js";
import { ownerName } from "./items.js";
import { explainStrengths } from "./strength.js";
import { sorting } from "./table.js";

const PAGE = 50;
const LONGEST_SERIES = 1000;

const whole = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : 0);

/** A follow-up is answered by asking the questions before it again, in order. */
async function contextOf({ after, as }, signal) {
  let context;
  for (const question of after) {
    context = (await post("ask", { question, context, as, limit: 1 }, { signal })).context ?? context;
  }
  return context;
}

/** An item from the global memory, and all its evidence, lives in another tenant. */
export function placeItems(items) {
  for (const item of items.filter(({ details }) => details?.global && details.tenant !== currentRoute().tenant)) {
    for (const node of item.evidence.nodes) node.tenant = item.details.tenant;
  }
}

/** Each group's name and its number, if that is all that the answer holds. */
function groupsOf({ table, answers }) {
  if (table && table.columns.length !== 2) return [];
  const pairs = table?.rows ?? answers.map((item) => [ownerName(item), item.value]);
  return pairs.every(([, value]) => typeof value === "number") ? pairs : [];
}

/** The length of a full bar. It is the same on every page of a ranking, whose first page holds the largest. */
function largestOf(...pages) {
  const values = pages.flatMap(groupsOf).map(([, value]) => value);
  return values.length > 1 && Math.min(...values) >= 0 ? Math.max(...values) : 0;
}

/** A line is drawn through all the periods, or not at all. Four digits are a year only where they are called one. */
async function seriesBehind(answer, fetchAll) {
  const pointsOf = (page) => seriesOf(groupsOf(page).filter(([period]) => period != null));
  const [first] = answer.answers;
  const called = answer.table?.columns[0].name ?? first?.of?.label ?? Object.keys(first?.details ?? {}).join();
  const points = pointsOf(answer);
  if (!points || (points[0].name.length === 4 && !/year/i.test(called)) || answer.total > LONGEST_SERIES) return null;
  return groupsOf(answer).length < answer.total ? pointsOf(await fetchAll()) : points;
}

/** Gives the `answer` for the card, the `page` of items or rows under it, and any `series` over time. */
export async function fetchReply(route, signal) {
  const limit = whole(route.limit) || PAGE;
  const asked = { question: route.q, as: route.as, context: await contextOf(route, signal) };
  const send = (path, fields) => post(path, { ...asked, limit, ...fields }, { signal });
  const answer = await send("ask");
  const order = answer.table ? sorting(route.sort) : {};
  const isBehind = route.behind !== "" && answer.status === "answered";

  async function fetchPage(offset) {
    if (isBehind) return send("explore/counted", { item: whole(route.behind), offset });
    if ("sort" in order) return { ...answer, offset, table: await send("explore/table", { ...order, offset }) };
    return offset ? send("ask", { offset }) : answer;
  }

  let page = await fetchPage(whole(route.offset));
  // The graph may have shrunk since the address was made.
  if (page.offset && page.offset >= page.total) page = await fetchPage(0);
  placeItems([...page.answers, ...(answer.memories ?? [])]);
  const [series] = await Promise.all([
    !isBehind && seriesBehind(answer, () => send("ask", { limit: answer.total })),
    explainStrengths(page.answers, signal),
  ]);
  return {
    answer,
    page: { ...page, limit, largest: isBehind ? 0 : largestOf(answer, page) },
    isBehind,
    series,
    fetchCsv: () => send("explore/csv", order),
  };
}
