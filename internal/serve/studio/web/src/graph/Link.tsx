import { type Edge, EdgeLabelRenderer, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import { X } from "lucide-react";
import type { CSSProperties } from "react";
import { EdgeFigure } from "../calls/Figures";
import type { FlowEdge } from "../types";
import { classes } from "../ui";
import type { Box } from "./geometry";
import type { Traffic } from "./highlight";
import { isTest, labelOf } from "./kinds";
import { arrowLength, type Route, type Wire } from "./routes";

export type LinkEdge = Edge<{
  edge: FlowEdge;
  state: string;
  traffic?: Traffic;
  route?: Route;
  to: Box;
  onUnlink?: (edge: FlowEdge) => void;
}>;

export function Link(props: EdgeProps<LinkEdge>) {
  if (!props.data) return null;
  const { edge, state, traffic, route, to, onUnlink } = props.data;
  const { path, tip, turn } = route ?? betweenHandles(props, to);
  const { x, y, width, height } = route?.label ?? to;
  return (
    <g className={classes("link", edge.kind, state, traffic && "travelled")}>
      {traffic && <path className="band" d={path} style={{ "--weight": traffic.weight } as CSSProperties} />}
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
            <Unlink edge={edge} onUnlink={onUnlink} />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

/** It shows under the pointer. The node's form does the same from the keyboard. */
export function Unlink({ edge, onUnlink }: { edge: FlowEdge; onUnlink?: (edge: FlowEdge) => void }) {
  if (!onUnlink) return null;
  return (
    <button
      type="button"
      className="unlink nodrag nopan"
      tabIndex={-1}
      title="Remove this edge"
      aria-label={`Remove the edge ${labelOf(edge)}`}
      onClick={(click) => {
        click.stopPropagation();
        onUnlink(edge);
      }}
    >
      <X />
    </button>
  );
}

function betweenHandles(props: EdgeProps<LinkEdge>, to: Box): Wire {
  const tip = { x: to.x, y: props.targetY };
  const ends = { ...props, targetX: tip.x - arrowLength };
  const [path] =
    tip.x > props.sourceX + 20
      ? getBezierPath(ends)
      : getSmoothStepPath({ ...ends, borderRadius: 14, offset: 16, centerY: to.y - 14 });
  return { path, tip, turn: 0 };
}
