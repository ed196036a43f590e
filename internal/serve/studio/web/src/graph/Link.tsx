import { type Edge, EdgeLabelRenderer, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import { EdgeFigure } from "../calls/Figures";
import type { FlowEdge } from "../types";
import { classes } from "../ui";
import type { Traffic } from "./highlight";
import { isTest, labelOf } from "./kinds";
import { type Box, curveThrough, type Point, port, type Route } from "./layout";

export type LinkEdge = Edge<{ edge: FlowEdge; state: string; traffic?: Traffic; route?: Route; from: Box; to: Box }>;

const arrowLength = 7;

export function Link(props: EdgeProps<LinkEdge>) {
  if (!props.data) return null;
  const { edge, state, traffic, route, from, to } = props.data;
  const { path, tip, turn } = route ? alongRoute(route, from, to) : betweenHandles(props);
  const { x, y, width, height } = route?.label ?? from;
  return (
    <g className={classes("link", edge.kind, state, traffic && "travelled")}>
      {traffic && <path className="band" d={path} strokeWidth={3 + 17 * traffic.weight} />}
      <path className="wire" d={path} />
      <path className="arrow" d="M0,0L-8,-4.5V4.5Z" transform={`translate(${tip.x} ${tip.y}) rotate(${turn})`} />
      {route && (
        <EdgeLabelRenderer>
          <div
            className={classes("link-label", edge.kind, state, isTest(edge) && "test", !edge.label && "plain")}
            style={{ transform: `translate(${x}px, ${y}px)`, width, height }}
            title={labelOf(edge)}
          >
            <span>{labelOf(edge)}</span>
            <EdgeFigure figure={traffic} />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

interface Drawing {
  path: string;
  tip: Point;
  /** Where the arrow points, in degrees from the right. */
  turn: number;
}

function alongRoute(route: Route, from: Box, to: Box): Drawing {
  if (from === to) {
    const [x, y, reach] = [from.x + from.width, from.y + from.height / 2, route.label.x + 30];
    return {
      path: `M${x},${y - 18}C${reach},${y - 40} ${reach},${y + 30} ${x},${y + 18}`,
      tip: { x, y: y + 18 },
      turn: 180,
    };
  }
  const between = route.points.slice(1, -1);
  const tip = port(to, between.at(-1) ?? from);
  const down = tip.y === to.y ? 1 : -1;
  const end = { x: tip.x, y: tip.y - down * arrowLength };
  return { path: curveThrough([port(from, between[0] ?? to), ...between, end]), tip, turn: 90 * down };
}

function betweenHandles(props: EdgeProps<LinkEdge>): Drawing {
  const tip = { x: props.data?.to.x ?? props.targetX, y: props.targetY };
  const ends = { ...props, targetX: tip.x - arrowLength };
  const [path] =
    tip.x > props.sourceX + 20
      ? getBezierPath(ends)
      : getSmoothStepPath({ ...ends, borderRadius: 14, offset: 16, centerY: (props.data?.to.y ?? tip.y) - 14 });
  return { path, tip, turn: 0 };
}
