// Places a graph in three dimensions. Each connected part is laid out by stochastic gradient descent on stress (Zheng,
// Pawar and Goodman, 2019), and the parts are packed into a ball. The same graph always gets the same places.

const PIVOTS = 48;
const ROUNDS = 24;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const BREATHING_ROOM = 0.7;
const PARTS_KEPT_APART = 250;
// Fewer parts than this are packed flatter, so that none starts out behind another.
const PARTS_OF_A_BALL = 60;

function seeded(state) {
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Hops from one node to each that it is connected to. */
function hopsFrom(start, next) {
  const hops = new Map([[start, 0]]);
  for (const [node, count] of hops) for (const other of next[node]) if (!hops.has(other)) hops.set(other, count + 1);
  return hops;
}

/** Moves two points so that they come `share` of the way to being `wanted` apart. */
function settle(a, b, wanted, share) {
  const [dx, dy, dz] = [a.x - b.x, a.y - b.y, a.z - b.z];
  const apart = Math.sqrt(dx * dx + dy * dy + dz * dz) || 1e-6;
  const pull = (share * (apart - wanted)) / (2 * apart);
  a.x -= dx * pull;
  a.y -= dy * pull;
  a.z -= dz * pull;
  b.x += dx * pull;
  b.y += dy * pull;
  b.z += dz * pull;
}

/** Distances are kept along every edge, and from a few pivots to all, as keeping them all would be quadratic. */
function layOutPart(members, next, points, random) {
  const pivots = members.filter((_, index) => index % Math.ceil(members.length / PIVOTS) === 0);
  // A hub's edges are longer, to make room for all that hangs from it.
  const length = (a, b) => Math.max(1, Math.cbrt(Math.max(next[a].length, next[b].length) / 6));
  const terms = members.flatMap((a) => next[a].filter((b) => a < b).map((b) => [a, b, length(a, b)]));
  const stride = terms.reduce((sum, term) => sum + term[2], 0) / terms.length;
  for (const pivot of pivots) {
    for (const [other, hops] of hopsFrom(pivot, next)) if (hops > 1) terms.push([pivot, other, hops * stride]);
  }
  for (let index = terms.length - 1; index > 0; index--) {
    const other = Math.floor(random() * (index + 1));
    [terms[index], terms[other]] = [terms[other], terms[index]];
  }
  const widest = terms.reduce((most, term) => Math.max(most, term[2]), 1) ** 2;
  for (let round = 0; round < ROUNDS; round++) {
    const step = widest * (0.05 / widest) ** (round / (ROUNDS - 1));
    for (const [a, b, wanted] of terms) settle(points[a], points[b], wanted, Math.min(1, step / wanted ** 2));
  }
}

/** Moves some points so that their middle is at `to`, and gives how far the farthest is from it. */
function centre(points, to = { x: 0, y: 0, z: 0 }) {
  for (const axis of "xyz") {
    const shift = to[axis] - points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    for (const point of points) point[axis] += shift;
  }
  return points.reduce((most, { x, y, z }) => Math.max(most, Math.hypot(x - to.x, y - to.y, z - to.z)), 0);
}

/** The largest parts go in the middle, and each next one on a spiral over a growing sphere. */
function pack(parts) {
  const thickness = Math.min(1, parts.length / PARTS_OF_A_BALL);
  let volume = 0;
  parts.forEach((part, index) => {
    const distance = index && 1.25 * Math.cbrt(volume + part.radius ** 3);
    const height = 1 - 2 * ((index * Math.SQRT2) % 1);
    const ring = distance * Math.sqrt(1 - height ** 2);
    Object.assign(part, {
      x: ring * Math.cos(index * GOLDEN_ANGLE),
      y: distance * height,
      z: ring * Math.sin(index * GOLDEN_ANGLE) * thickness,
    });
    volume += part.radius ** 3;
  });
  const large = parts.slice(0, PARTS_KEPT_APART);
  for (let round = 0; round < ROUNDS / 2; round++) {
    for (const [index, a] of large.entries()) {
      for (const b of large.slice(0, index)) {
        if (Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z) < a.radius + b.radius) settle(a, b, a.radius + b.radius, 1);
      }
    }
  }
}

/** Gives each node an `{x, y, z}` within the unit ball. An edge is `[start, type, end]`, by the nodes' positions. */
export function placeInSpace(count, edges) {
  const random = seeded(7);
  const points = Array.from({ length: count }, () => ({ x: random(), y: random(), z: random() }));
  const next = points.map(() => []);
  for (const [start, , end] of edges) {
    next[start].push(end);
    next[end].push(start);
  }
  const placed = new Set();
  const parts = [];
  for (const start of points.keys()) {
    if (placed.has(start)) continue;
    const members = [...hopsFrom(start, next).keys()];
    for (const member of members) placed.add(member);
    layOutPart(members, next, points, random);
    const own = members.map((member) => points[member]);
    parts.push({ points: own, radius: centre(own) + BREATHING_ROOM });
  }
  pack(parts.sort((a, b) => b.radius - a.radius));
  for (const part of parts) centre(part.points, part);
  const reach = Math.max(2, centre(points));
  return points.map(({ x, y, z }) => ({ x: x / reach, y: y / reach, z: z / reach }));
}
