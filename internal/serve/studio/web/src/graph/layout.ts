// Places nodes: where the file has them, or else in ranks from the top down.

import { Graph, layout } from "@dagrejs/dagre";
import { runsComponent } from "../catalog";
import type { FlowEdge, FlowNode } from "../types";
import { type Box, boundsOf, boxAround, clearOf, overlap, type Point } from "./geometry";
import { labelSize, type Route, routesAmong, routeThrough } from "./routes";

export interface Placement {
  boxes: Map<string, Box>;
  /** Absent where each card lists its edges. */
  routes?: Map<string, Route>;
}

/** How a file's positions are drawn. They are in Retell's units, whose cards are larger. */
export interface Arrangement {
  scale: Point;
  /** Each card lists its edges, which suits a flow that runs from left to right. */
  listed: boolean;
}

export const topDown: Arrangement = { scale: { x: 0.5, y: 0.5 }, listed: false };

// These match graph.css.
const cardWidth = 232;
const headHeight = 48;
const lineHeight = 17;
const exitHeight = 24;
const charactersOnLine = 33;

export const gap = 28;
const rankGap = 52;

export function linesOf(node: FlowNode): number {
  return Math.min(node.summary.length > 240 ? 3 : 2, Math.ceil(node.summary.length / charactersOnLine));
}

function heightOf(node: FlowNode, exits: number): number {
  const extras =
    (node.global ? 1 : 0) +
    (node.back?.length ?? 0) +
    (node.notes?.length ?? 0) +
    (node.tools?.length ? 1 : 0) +
    (runsComponent(node.type) ? 1 : 0);
  return headHeight + (node.summary ? linesOf(node) * lineHeight + 8 : 0) + (extras + exits) * exitHeight;
}

/** Some exports place few of their nodes, or all on one spot. A short flow's table is always meant. */
export function hasPositions(nodes: FlowNode[], retell: boolean): boolean {
  const distinct = new Set(nodes.flatMap(({ position }) => (position ? [`${position.x},${position.y}`] : [])));
  return distinct.size > Math.max(1, retell ? nodes.length / 2 : 0);
}

export function ranked(nodes: FlowNode[], edges: FlowEdge[]): Placement {
  const graph = new Graph({ multigraph: true }).setGraph({ ranksep: rankGap, nodesep: gap, edgesep: 14 });
  // dagre keeps ids as the keys of plain objects, so it gets numbers. It breaks cycles from the first.
  const order = nodes.toSorted((a, b) => Number(b.start ?? 0) - Number(a.start ?? 0));
  const names = new Map(order.map((node, index) => [node.id, String(index)]));
  const nameOf = (id: string) => names.get(id) ?? "";
  for (const node of order) graph.setNode(nameOf(node.id), { width: cardWidth, height: heightOf(node, 0) });
  edges.forEach((edge, index) => {
    graph.setEdge(nameOf(edge.from), nameOf(edge.to), { ...labelSize(edge), labelpos: "c" }, String(index));
  });
  layout(graph);
  const corner = (centred: Box) => boxAround(centred, centred);
  const boxes = new Map(nodes.map((node) => [node.id, corner(graph.node(nameOf(node.id)))]));
  const routes = new Map<string, Route>();
  edges.forEach((edge, index) => {
    const routed = graph.edge(nameOf(edge.from), nameOf(edge.to), String(index));
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    if (from && to) routes.set(edge.key, routeThrough(from, routed.points.slice(1, -1), to, corner(routed)));
  });
  return { boxes, routes };
}

/** Retell's flows run from left to right, and so do short ones that were converted from them. */
export function arrangementOf(nodes: FlowNode[], edges: FlowEdge[], retell: boolean): Arrangement {
  const positions = new Map(nodes.map((node) => [node.id, node.position]));
  const lean = edges.reduce((sum, edge) => {
    const [from, to] = [positions.get(edge.from), positions.get(edge.to)];
    return from && to ? sum + Math.sign(to.x - from.x) - Math.sign(to.y - from.y) : sum;
  }, 0);
  const runsAcross = lean > 2 + edges.length / 5;
  return retell || runsAcross ? { scale: closestScale(nodes, edges), listed: true } : topDown;
}

function listedBoxes(nodes: FlowNode[], edges: FlowEdge[], scale: Point): Box[] {
  const exits = Map.groupBy(edges, (edge) => edge.from);
  const first = nodes.find((node) => node.position)?.position ?? { x: 0, y: 0 };
  return nodes.map((node) => ({
    x: (node.position ?? first).x * scale.x,
    y: (node.position ?? first).y * scale.y,
    width: cardWidth,
    height: heightOf(node, exits.get(node.id)?.length ?? 0),
  }));
}

/** Draws a file's arrangement closer where Retell's larger cards left room. */
function closestScale(nodes: FlowNode[], edges: FlowEdge[]): Point {
  const crowding = (boxes: Box[]) =>
    boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b, 2 * gap, gap))).length;
  const whole = { x: 1, y: 1 };
  const bearable = crowding(listedBoxes(nodes, edges, whole)) + nodes.length / 10;
  const steps = [0.35, 0.45, 0.6, 0.8, 1];
  const extent = (boxes: Box[]) => {
    const { width, height } = boundsOf(boxes);
    return width * width + 2 * height * height;
  };
  const [closest] = steps
    .flatMap((x) => steps.map((y) => ({ scale: { x, y }, boxes: listedBoxes(nodes, edges, { x, y }) })))
    .filter(({ boxes }) => crowding(boxes) <= bearable)
    .sort((a, b) => extent(a.boxes) - extent(b.boxes));
  return closest?.scale ?? whole;
}

export function positioned(nodes: FlowNode[], edges: FlowEdge[], { scale, listed }: Arrangement): Placement {
  if (listed) {
    const boxes = listedBoxes(nodes, edges, scale);
    moveApart(boxes);
    return { boxes: new Map(boxes.map((box, index) => [nodes[index]?.id ?? "", box])) };
  }
  const boxes = new Map<string, Box>();
  const boxAt = (node: FlowNode, x: number, y: number) => ({ x, y, width: cardWidth, height: heightOf(node, 0) });
  for (const node of nodes) {
    if (node.position) boxes.set(node.id, boxAt(node, node.position.x * scale.x, node.position.y * scale.y));
  }
  moveApart([...boxes.values()]);
  // A node that the file does not place goes under one that leads to it, or else under all.
  for (const node of nodes.filter(({ position }) => !position)) {
    const others = [...boxes.values()];
    const above = edges.flatMap(({ from, to }) => (to === node.id && boxes.get(from)) || [])[0] ?? boundsOf(others);
    const x = above.x + (above.width - cardWidth) / 2;
    boxes.set(node.id, clearOf(others, boxAt(node, x, above.y + above.height + rankGap + gap), gap));
  }
  return { boxes, routes: routesAmong(boxes, edges) };
}

/** Moves a card down from under another. */
function moveApart(boxes: Box[]) {
  const settled: Box[] = [];
  for (const box of boxes.toSorted((a, b) => a.y - b.y || a.x - b.x)) {
    for (const other of settled.sort((a, b) => a.y - b.y)) {
      if (overlap(box, other, gap / 2)) box.y = other.y + other.height + gap;
    }
    settled.push(box);
  }
}
