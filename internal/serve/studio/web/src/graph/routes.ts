// The ways of edges that carry their own labels.
import type { FlowEdge } from "../types";
import { type Box, boundsOf, boxAround, middleOf, overlap, type Point, type Size } from "./geometry";
import { isTest, labelOf } from "./kinds";

export interface Wire {
  path: string;
  tip: Point;
  /** Where the arrow points, in degrees from the right. */
  turn: number;
}

export interface Route extends Wire {
  label: Box;
}

export const arrowLength = 7;
const widestLabel = 172;
/** The height in which an edge swings from its card to its lane. */
const swing = 44;

export function labelSize(edge: FlowEdge): Size {
  const length = labelOf(edge).length * (isTest(edge) ? 6.8 : 6.3) + 16;
  return { width: Math.min(length, widestLabel), height: length > widestLabel ? 34 : 20 };
}

/** A smooth way through the points, which leaves and meets the cards upright. */
export function routeThrough(from: Box, via: Point[], to: Box, label: Box): Route {
  if (from === to) return loop(from, label);
  const tip = port(to, via.at(-1) ?? from);
  const down = tip.y === to.y ? 1 : -1;
  const points = [port(from, via[0] ?? to), ...via, { x: tip.x, y: tip.y - down * arrowLength }];
  const path = points.map((point, index) => {
    const last = points[index - 1];
    if (!last) return `M${point.x},${point.y}`;
    const middle = (last.y + point.y) / 2;
    return `C${last.x},${middle} ${point.x},${middle} ${point.x},${point.y}`;
  });
  return { path: path.join(""), tip, turn: 90 * down, label };
}

/** Where an edge meets the top or bottom of a card, on its way to or from a point. */
function port(box: Box, toward: Point): Point {
  const middle = middleOf(box);
  const reach = box.width / 2 - 20;
  const x = middle.x + reach * Math.tanh((toward.x - middle.x) / (2 * reach));
  return { x, y: toward.y > middle.y ? box.y + box.height : box.y };
}

function loop(card: Box, label: Box): Route {
  const [x, y, reach] = [card.x + card.width, middleOf(card).y, label.x + 30];
  const path = `M${x},${y - 18}C${reach},${y - 40} ${reach},${y + 30} ${x},${y + 18}`;
  return { path, tip: { x, y: y + 18 }, turn: 180, label };
}

/** Routes edges between cards that a person has placed. Short ones go first, since they have the least choice. */
export function routesAmong(boxes: Map<string, Box>, edges: FlowEdge[]): Map<string, Route> {
  const taken: Taken = { boxes: [...boxes.values()], lanes: [] };
  const ends = edges.flatMap((edge) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    return from && to ? [{ edge, from, to, span: Math.abs(from.y - to.y) }] : [];
  });
  ends.sort((a, b) => a.span - b.span);
  return new Map(ends.map(({ edge, from, to }) => [edge.key, routeBetween(edge, from, to, taken)]));
}

/** What an edge keeps clear of: cards and labels, and the straight runs of other edges. */
interface Taken {
  boxes: Box[];
  lanes: Box[];
}

/** Adds the label and the lane that it chooses to what is taken. */
export function routeBetween(edge: FlowEdge, from: Box, to: Box, taken: Taken = { boxes: [], lanes: [] }): Route {
  const size = labelSize(edge);
  const [upper, lower] = from.y <= to.y ? [from, to] : [to, from];
  const stacked = lower.y - upper.y - upper.height >= size.height + 12;
  const route = from === to ? loopAt(from, size, taken) : (stacked ? upright : level)(from, to, size, taken);
  taken.boxes.push(route.label);
  return route;
}

const cheapest = <T>(options: T[], cost: (option: T) => number): T =>
  options.map((option) => ({ option, cost: cost(option) })).reduce((a, b) => (b.cost < a.cost ? b : a)).option;

const hits = (box: Box, others: Box[], gap: number) => others.filter((other) => overlap(box, other, gap)).length;

/** 0, then ever further to either side. */
const offsets = (step: number, most: number) =>
  Array.from({ length: 2 * most + 1 }, (_, i) => step * Math.ceil(i / 2) * (i % 2 ? 1 : -1));

function loopAt(card: Box, size: Size, taken: Taken): Route {
  const places = offsets(size.height + 4, 2).map((dy) =>
    boxAround({ x: card.x + card.width + 16 + size.width / 2, y: middleOf(card).y + dy }, size),
  );
  return loop(
    card,
    cheapest(places, (label) => hits(label, taken.boxes, 2)),
  );
}

/** One card is over the other. The edge runs straight past whatever is between them. */
function upright(from: Box, to: Box, size: Size, taken: Taken): Route {
  const top = Math.min(from.y + from.height, to.y + to.height);
  const room = Math.max(from.y, to.y) - top;
  const [start, end] = [middleOf(from).x, middleOf(to).x];
  const between = (box: Box) => box.y < top + room && box.y + box.height > top;
  const [boxes, lanes] = [taken.boxes.filter(between), taken.lanes.filter(between)];

  const long = room > 3 * swing;
  const laneAt = (x: number): Box => ({ x, y: top + swing, width: 0, height: long ? room - 2 * swing : 0 });
  const play = Math.max(0, room - size.height - (long ? 2 * swing : 16)) / 2;
  // Edges fan out downward, so labels part best over the lower card.
  const ideal = from.y < to.y ? end : start;
  const places = offsets(24, 24).flatMap((dx) =>
    offsets(play / 2, 2).map((dy) => ({ x: ideal + dx, y: top + room / 2 + dy })),
  );
  const place = cheapest(places, ({ x, y }) => {
    const label = boxAround({ x, y }, size);
    const detour = Math.abs(x - start) + Math.abs(x - end) + Math.abs(x - ideal) / 4;
    const crossed = long ? 500 * hits(laneAt(x), boxes, 10) + 200 * hits(laneAt(x), lanes, 10) : 0;
    return (
      detour +
      (long ? 0.1 : 8) * Math.abs(y - top - room / 2) +
      2000 * hits(label, boxes, 4) +
      150 * hits(label, lanes, 2) +
      crossed
    );
  });

  const label = boxAround(place, size);
  const swept = boundsOf([start, end, place.x].map(laneAt));
  if (!long || hits(swept, boxes, 10) === 0) return routeThrough(from, [place], to, label);
  taken.lanes.push(laneAt(place.x));
  const via = [top + swing, top + room - swing].map((y) => ({ x: place.x, y }));
  return routeThrough(from, from.y < to.y ? via : via.toReversed(), to, label);
}

/** The cards are side by side. The edge goes across if its label fits between them, and else under both. */
function level(from: Box, to: Box, size: Size, taken: Taken): Route {
  const [left, right] = from.x <= to.x ? [from, to] : [to, from];
  const [a, b] = [middleOf(from), middleOf(to)];
  const gap = { x: left.x + left.width, y: (a.y + b.y) / 2, width: right.x - left.x - left.width, height: 0 };
  const cards = taken.boxes.filter((box) => box.width >= from.width && box !== from && box !== to);
  const across = gap.width >= size.width + 24 && hits(gap, cards, 0) === 0;
  const under = Math.max(from.y + from.height, to.y + to.height) + 22 + size.height / 2;
  const heights = across
    ? offsets(size.height + 6, 2).map((dy) => gap.y + dy)
    : [0, 1, 2, 3].map((n) => under + 30 * n);
  const labelAt = (y: number) => boxAround({ x: (a.x + b.x) / 2, y }, size);
  const y = cheapest(heights, (each) => hits(labelAt(each), taken.boxes, 2));
  const label = labelAt(y);
  const { x } = middleOf(label);

  if (!across) {
    const [start, tip] = [port(from, { x, y }), port(to, { x, y })];
    const path = `M${start.x},${start.y}Q${start.x},${y} ${x},${y}Q${tip.x},${y} ${tip.x},${tip.y + arrowLength}`;
    return { path, tip, turn: -90, label };
  }
  const way = from === left ? 1 : -1;
  const start = { x: a.x + (way * from.width) / 2, y: a.y + (y - gap.y) / 2 };
  const tip = { x: b.x - (way * to.width) / 2, y: b.y + (y - gap.y) / 2 };
  const [first, second] = [(start.x + x) / 2, (x + tip.x) / 2];
  const path = `M${start.x},${start.y}C${first},${start.y} ${first},${y} ${x},${y}S${second},${tip.y} ${tip.x - way * arrowLength},${tip.y}`;
  return { path, tip, turn: way > 0 ? 0 : 180, label };
}
