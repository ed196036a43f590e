import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import {
  ArrowLeftRight,
  CircleX,
  CornerUpLeft,
  Ear,
  Globe,
  Grid3x3,
  Maximize2,
  PhoneForwarded,
  Plus,
  TriangleAlert,
  Variable,
  Wrench,
} from "lucide-react";
import { useEffect, useRef } from "react";
import { EdgeFigure, Marks } from "../calls/Figures";
import { runsComponent, typeOf } from "../catalog";
import { Unsaved } from "../edit/Unsaved";
import type { FlowEdge, FlowNode, Problem } from "../types";
import { classes } from "../ui";
import type { Mark, Traffic } from "./highlight";
import { isTest, KindIcon, labelOf } from "./kinds";
import { Unlink } from "./Link";
import { linesOf } from "./layout";

export type CardNode = Node<{
  node: FlowNode;
  problems: Problem[];
  /** The edges to list on the card, where they have no labels of their own. */
  exits?: FlowEdge[];
  /** Gives the class that lights an edge. */
  stateOf: (key: string) => string;
  traffic?: Map<string, Traffic>;
  marks?: Mark[];
  /** It runs a component whose nodes can be shown. */
  opens: boolean;
  onOpen: (component: string) => void;
  onConnect?: (from: string) => void;
  onUnlink?: (edge: FlowEdge) => void;
}>;

const noteIcons = { sets: Variable, keys: Grid3x3, heard: Ear, transfer: PhoneForwarded, swap: ArrowLeftRight };

export function Card({
  data: { node, problems, exits, stateOf, traffic, marks, opens, onOpen, onConnect, onUnlink },
  height = 0,
}: NodeProps<CardNode>) {
  useHandles(node.id, `${height} ${exits?.map((edge) => edge.key)}`);
  const connects = onConnect !== undefined && typeOf(node.type).role !== "ends";
  const failed = problems.some((problem) => problem.severity === "error");
  return (
    <div className={classes("card", typeOf(node.type).look.hue, node.global && "global")}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Handle
        type="source"
        position={Position.Bottom}
        className={classes(connects && "connector")}
        title="Drag to a node to draw an edge"
        isConnectableStart={connects}
        isConnectableEnd={false}
        onClick={(click) => {
          click.stopPropagation();
          onConnect?.(node.id);
        }}
      >
        <Plus />
      </Handle>
      {node.start && <span className="start">Start</span>}
      <Unsaved under={["node", node.id]} />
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
          <small>{typeOf(node.type).look.label}</small>
        </div>
      </header>
      {node.summary && <p className={`lines-${linesOf(node)}`}>{node.static ? `“${node.summary}”` : node.summary}</p>}
      {node.notes?.map(({ kind, text }) => {
        const Icon = noteIcons[kind];
        return (
          <div key={kind} className={classes("line", kind === "sets" && "test")} title={text}>
            <Icon />
            <span className="clip">{text}</span>
          </div>
        );
      })}
      {node.global && (
        <div className={classes("line", stateOf(`${node.id}#global`))} title={`From anywhere: ${node.global}`}>
          <Globe />
          <span className="clip">{node.global}</span>
          <EdgeFigure figure={traffic?.get(`${node.id}#global`)} />
        </div>
      )}
      {node.back?.map((edge) => (
        <div key={edge.key} className={classes("line", stateOf(edge.key))} title={`Goes back: ${edge.label}`}>
          <CornerUpLeft />
          <span className="clip">{edge.label}</span>
          <EdgeFigure figure={traffic?.get(edge.key)} />
        </div>
      ))}
      {node.tools && (
        <div className="line" title={node.tools.join("\n")}>
          <Wrench />
          <span className="clip">{node.tools.join(", ")}</span>
        </div>
      )}
      {runsComponent(node.type) && (
        <button
          type="button"
          className="line nopan nodrag"
          disabled={!opens}
          onClick={(click) => {
            click.stopPropagation();
            onOpen(node.id);
          }}
        >
          <Maximize2 /> {opens ? "Open component" : "Not in this file"}
        </button>
      )}
      {exits?.map((edge) => (
        <div
          key={edge.key}
          className={classes("line exit", stateOf(edge.key), isTest(edge) && "test")}
          title={labelOf(edge)}
        >
          <span className="clip">{labelOf(edge)}</span>
          <EdgeFigure figure={traffic?.get(edge.key)} />
          <Unlink edge={edge} onUnlink={onUnlink} />
          <Handle id={edge.key} type="source" position={Position.Right} isConnectable={false} />
        </div>
      ))}
      <Marks marks={marks} />
      <span className="from-afar" style={{ fontSize: sizeToFill(node.name, height) }} aria-hidden>
        <span>{node.name.replaceAll("_", "_\u200b")}</span>
      </span>
    </div>
  );
}

/** Has a card's handles measured again when they change. All cards are measured together as they appear. */
function useHandles(id: string, handles: string) {
  const measure = useUpdateNodeInternals();
  const measured = useRef(handles);
  useEffect(() => {
    if (measured.current !== handles) measure(id);
    measured.current = handles;
  }, [measure, id, handles]);
}

/** The largest type in which a name fits its card without breaking a word. */
function sizeToFill(name: string, height: number): number {
  const longestWord = Math.max(...name.split(/[\s_]/).map((word) => word.length));
  return Math.max(18, Math.min(44, 300 / longestWord, Math.sqrt((210 * height) / name.length)));
}
