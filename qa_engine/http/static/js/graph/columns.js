// Decides which column each node of some evidence stands in, so that the drawing reads along the path.

function adjacency({ nodes, edges }) {
  const next = new Map(nodes.map((node) => [node.id, new Set()]));
  for (const { start, end } of edges.filter((edge) => edge.start !== edge.end)) {
    next.get(start).add(end);
    next.get(end).add(start);
  }
  return next;
}

/** Hops from the nearest of `sources`, in breadth-first order. */
function distances(next, sources) {
  const found = new Map(sources.map((id) => [id, 0]));
  for (const [id, hops] of found) {
    for (const other of next.get(id)) if (!found.has(other)) found.set(other, hops + 1);
  }
  return found;
}

function compareLists(a, b) {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : a[index] - b[index];
}

/** A node and only its own edges: what points at it goes before it, and what it points at goes after. */
function placeStar(centre, edges, columns) {
  const sides = new Set(edges.map((edge) => (edge.end === centre ? 0 : 2)));
  columns.set(centre, sides.size === 2 ? 1 : 0);
  for (const { start, end } of edges.filter((edge) => edge.start !== edge.end)) {
    if (start === centre) columns.set(end, columns.get(centre) + 1);
    else columns.set(start, sides.size === 2 ? 0 : 1);
  }
}

function placePath(root, next, goals, columns) {
  const depth = distances(next, [root]);
  // A goal comes after the nodes at its own depth, so that a direct edge to it does not hide the longer proof.
  const stage = (id) => 2 * depth.get(id) + (goals.has(id) ? 1 : 0);
  const stages = Map.groupBy(
    [...depth.keys()].sort((a, b) => stage(a) - stage(b)),
    stage,
  );
  for (const [at, ids] of stages) {
    const earlier = ids.flatMap((id) => [...next.get(id)]).filter((other) => stage(other) < at);
    const column = Math.max(-1, ...earlier.map((other) => columns.get(other))) + 1;
    for (const id of ids) columns.set(id, column);
  }
}

/** Each connected part starts at what the question names (`node.named`), or else as far from the answers as can be. */
export function evidenceColumns(graph, { oneSided = false } = {}) {
  const next = adjacency(graph);
  const answers = new Set(graph.nodes.filter((node) => node.emphasis).map((node) => node.id));
  const goals = new Set(graph.nodes.filter((node) => node.emphasis || node.named).map((node) => node.id));
  const fromAnswers = distances(next, [...answers]);
  const columns = new Map();
  for (const { id } of graph.nodes) {
    if (columns.has(id)) continue;
    const members = distances(next, [id]);
    const part = graph.nodes.filter((node) => members.has(node.id));
    const edges = graph.edges.filter((edge) => members.has(edge.start));
    const [centre, ...otherAnswers] = part.filter((node) => node.emphasis);
    const isStar =
      centre && !otherAnswers.length && edges.every((edge) => edge.start === centre.id || edge.end === centre.id);
    const namedOthers = part.filter((node) => node.named && !node.emphasis);
    if (isStar && (centre.named || !namedOthers.length)) {
      if (oneSided) placePath(centre.id, next, goals, columns);
      else placeStar(centre.id, edges, columns);
    } else {
      const claim = (node) => [
        node.named ?? 0,
        !node.emphasis,
        !node.more,
        fromAnswers.get(node.id) ?? 0,
        next.get(node.id).size,
      ];
      const root = part.reduce((best, node) => (compareLists(claim(node), claim(best)) > 0 ? node : best));
      placePath(root.id, next, goals, columns);
    }
  }
  return columns;
}
