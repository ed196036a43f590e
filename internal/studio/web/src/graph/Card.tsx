import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { CircleX, Globe, Maximize2, TriangleAlert, Wrench } from "lucide-react";
import type { FlowEdge, FlowNode, Problem } from "../types";
import { classes } from "../ui";
import { isTest, KindIcon, kindOf, labelOf } from "./kinds";
import { linesOf } from "./layout";

export type CardNode = Node<{
  node: FlowNode;
  problems: Problem[];
  /** The edges to list on the card, each with the class that lights it. */
  exits?: { edge: FlowEdge; state: string }[];
  /** How coverage sees the jump to a global node. */
  jump: string;
  onOpen?: () => void;
}>;

export function Card({ data: { node, problems, exits, jump, onOpen } }: NodeProps<CardNode>) {
  const failed = problems.some((problem) => problem.severity === "error");
  return (
    <div className={classes("card", kindOf(node.type).hue, node.global && "global")}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {!exits && <Handle type="source" position={Position.Bottom} isConnectable={false} />}
      {node.start && <span className="start">Start</span>}
      {problems.length > 0 && (
        <span
          className={classes("findings", failed ? "error" : "warning")}
          title={problems.map((problem) => problem.message).join("\n")}
        >
          {failed ? <CircleX /> : <TriangleAlert />}
          {problems.length}
        </span>
      )}
      <header>
        <KindIcon type={node.type} />
        <div>
          <strong className="clip" title={node.name}>
            {node.name}
          </strong>
          <small>{kindOf(node.type).label}</small>
        </div>
      </header>
      {node.summary && <p className={`lines-${linesOf(node)}`}>{node.static ? `“${node.summary}”` : node.summary}</p>}
      {node.global && (
        <div className={`line ${jump}`} title={`From anywhere: ${node.global}`}>
          <Globe />
          <span className="clip">{node.global}</span>
        </div>
      )}
      {node.tools && (
        <div className="line" title={node.tools.join("\n")}>
          <Wrench />
          <span className="clip">{node.tools.join(", ")}</span>
        </div>
      )}
      {node.type === "component" && (
        <button
          type="button"
          className="line nopan"
          disabled={!onOpen}
          onClick={(click) => {
            click.stopPropagation();
            onOpen?.();
          }}
        >
          <Maximize2 /> {onOpen ? "Open component" : "Not in this file"}
        </button>
      )}
      {exits?.map(({ edge, state }) => (
        <div key={edge.key} className={classes("line exit", state, isTest(edge) && "test")} title={labelOf(edge)}>
          <span className="clip">{labelOf(edge)}</span>
          <Handle id={edge.key} type="source" position={Position.Right} isConnectable={false} />
        </div>
      ))}
      <span className="from-afar" aria-hidden>
        <span>{node.name.replaceAll("_", "_\u200b")}</span>
      </span>
    </div>
  );
}
