// What lights up with a node of the map.

/** A lesson's checks and the failures that it avoids, with the attempts that led to each, its problem and its tasks. */
function behindLesson(lesson, edges) {
  const own = edges.filter(([start, , end]) => start === lesson || end === lesson);
  const found = new Set(own.flatMap(([start, , end]) => [start, end]));
  const attempts = edges.filter(([, type, end]) => ["RESULTED_IN", "FAILED_WITH"].includes(type) && found.has(end));
  const tried = new Set(attempts.map(([start]) => start));
  const outcomes = edges.filter(([start, type]) => type === "RESULTED_IN" && tried.has(start));
  return new Set([lesson, ...found, ...tried, ...outcomes.map(([, , end]) => end)]);
}

/** A node's neighbours, and all its earlier and later versions. */
function around(node, edges) {
  const replacements = edges.filter(([, type]) => type === "SUPERSEDES");
  const touching = (some, at) =>
    some.filter(([start, , end]) => start === at || end === at).flatMap(([start, , end]) => [start, end]);
  const versions = new Set([node]);
  for (const version of versions) for (const other of touching(replacements, version)) versions.add(other);
  return new Set([...versions, ...touching(edges, node)]);
}

/** The positions of the nodes to light. */
export const litBy = (position, { nodes, edges }) =>
  (nodes[position].label === "Lesson" ? behindLesson : around)(position, edges);
