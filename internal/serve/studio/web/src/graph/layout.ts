// Places nodes: where the file has them, or else in ranks from the top down.

import { Graph, layout } from "@dagrejs/dagre";
import { runsComponent } from "../catalog";
import type { FlowEdge, FlowNode } from "../types";
import { isTest, labelOf } from "./kinds";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** The way of an edge, and the box round the middle of which its label goes. */
export interface Route {
  points: Point[];
  label: Box;
}

export interface Placement {
  boxes: Map<string, Box>;
  /** Absent where the file's positions are used: each card then lists its edges. */
  routes?: Map<string, Route>;
}

// These match graph.css.
const cardWidth = 232;
const headHeight = 48;
const lineHeight = 17;
const exitHeight = 24;
const charactersOnLine = 33;
const widestLabel = 172;

const gap = 28;

export function linesOf(node: FlowNode): number {
  return Math.min(node.summary.length > 240 ? 3 : 2, Math.ceil(node.summary.length / charactersOnLine));
}

function heightOf(node: FlowNode, exits: number): number {
  const extras =
    (node.global ? 1 : 0) +
    (node.back?.length ?? 0) +
    (node.tools?.length ? 1 : 0) +
    (runsComponent(node.type) ? 1 : 0);
  return headHeight + (node.summary ? linesOf(node) * lineHeight + 8 : 0) + (extras + exits) * exitHeight;
}

export function hasPositions(nodes: FlowNode[]): boolean {
  const distinct = new Set(nodes.flatMap(({ position }) => (position ? [`${position.x},${position.y}`] : [])));
  return distinct.size > Math.max(1, nodes.length / 2);
}

export function ranked(nodes: FlowNode[], edges: FlowEdge[]): Placement {
  const graph = new Graph({ multigraph: true }).setGraph({ ranksep: 52, nodesep: gap, edgesep: 14 });
  // dagre keeps ids as the keys of plain objects, so it gets numbers. It breaks cycles from the first.
  const order = nodes.toSorted((a, b) => Number(b.start ?? 0) - Number(a.start ?? 0));
  const names = new Map(order.map((node, index) => [node.id, String(index)]));
  const nameOf = (id: string) => names.get(id) ?? "";
  for (const node of order) graph.setNode(nameOf(node.id), { width: cardWidth, height: heightOf(node, 0) });
  edges.forEach((edge, index) => {
    const length = labelOf(edge).length * (isTest(edge) ? 6.8 : 6.3) + 16;
    const size = { width: Math.min(length, widestLabel), height: length > widestLabel ? 34 : 20, labelpos: "c" };
    graph.setEdge(nameOf(edge.from), nameOf(edge.to), size, String(index));
  });
  layout(graph);
  const corner = ({ x, y, width, height }: Box): Box => ({ x: x - width / 2, y: y - height / 2, width, height });
  return {
    boxes: new Map(nodes.map((node) => [node.id, corner(graph.node(nameOf(node.id)))])),
    routes: new Map(
      edges.map((edge, index) => {
        const routed = graph.edge(nameOf(edge.from), nameOf(edge.to), String(index));
        return [edge.key, { points: routed.points, label: corner(routed) }];
      }),
    ),
  };
}

const overlap = (a: Box, b: Box, across = gap): boolean =>
  a.x < b.x + b.width + across &&
  b.x < a.x + a.width + across &&
  a.y < b.y + b.height + gap &&
  b.y < a.y + a.height + gap;

/** Keeps the file's arrangement, drawn closer where Retell's larger cards left room. */
export function positioned(nodes: FlowNode[], edges: FlowEdge[]): Placement {
  const exits = Map.groupBy(edges, (edge) => edge.from);
  const first = nodes.find((node) => node.position)?.position ?? { x: 0, y: 0 };
  const scaled = (across: number, down: number): Box[] =>
    nodes.map((node) => ({
      x: (node.position ?? first).x * across,
      y: (node.position ?? first).y * down,
      width: cardWidth,
      height: heightOf(node, exits.get(node.id)?.length ?? 0),
    }));
  const crowding = (boxes: Box[]) => boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b, 2 * gap))).length;
  const bearable = crowding(scaled(1, 1)) + nodes.length / 10;
  const scales = [0.35, 0.45, 0.6, 0.8, 1];
  const extent = (boxes: Box[]) => {
    const { width, height } = boundsOf(boxes);
    return width * width + 2 * height * height;
  };
  const [boxes = []] = scales
    .flatMap((across) => scales.map((down) => scaled(across, down)))
    .filter((candidate) => crowding(candidate) <= bearable)
    .sort((a, b) => extent(a) - extent(b));

  const settled: Box[] = [];
  for (const box of boxes.toSorted((a, b) => a.y - b.y || a.x - b.x)) {
    for (const other of settled.sort((a, b) => a.y - b.y)) {
      if (overlap(box, other)) box.y = other.y + other.height + gap;
    }
    settled.push(box);
  }
  return { boxes: new Map(boxes.map((box, index) => [nodes[index]?.id ?? "", box])) };
}

/** A smooth path through the points, which leaves and meets the cards upright. */
export function curveThrough(points: Point[]): string {
  return points
    .map((point, index) => {
      const last = points[index - 1];
      if (!last) return `M${point.x},${point.y}`;
      const middle = (last.y + point.y) / 2;
      return `C${last.x},${middle} ${point.x},${middle} ${point.x},${point.y}`;
    })
    .join("");
}

/** Where an edge meets the top or bottom of a card, on its way to or from a point. */
export function port(box: Box, toward: Point): Point {
  const middle = box.x + box.width / 2;
  const reach = box.width / 2 - 20;
  const x = middle + reach * Math.tanh((toward.x - middle) / (2 * reach));
  return { x, y: toward.y > box.y + box.height / 2 ? box.y + box.height : box.y };
}

export function boundsOf(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}
