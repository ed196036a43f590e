import { useMemo } from "react";
import type { Moves } from "../author/useMoves";
import { formOf } from "../edit/forms";
import type { Agent, FlowEdge, FlowNode } from "../types";
import { clearOf, type Point } from "./geometry";
import { arrangementOf, gap, hasPositions, type Placement, positioned, ranked, topDown } from "./layout";

/** Laying out more nodes than this would hold up the page. */
export const mostDrawn = 500;

/** The main flow or one component, laid out. */
export interface Scene {
  /** Changes when the graph shows something else, and not when it is edited. */
  key: string;
  /** All its nodes, and those that are drawn. */
  level: FlowNode[];
  shown: FlowNode[];
  links: FlowEdge[];
  placement: Placement;
  /** The file places the nodes, whether or not they are drawn there. */
  placed: boolean;
  /** The positions to save for a node that is dropped here. They hold the others where they are drawn. */
  movesFor: (id: string, dropped: Point) => Moves;
  roomBeside: (node: FlowNode) => Point | undefined;
}

export function useScene(agent: Agent, component: string | undefined, automatic: boolean, pending: Moves): Scene {
  const { level, shown, links } = useMemo(() => {
    const level = agent.nodes.filter((node) => node.parent === component);
    const shown = level.slice(0, mostDrawn).map((node) => {
      const position = pending.get(node.id);
      return position ? { ...node, position } : node;
    });
    const ids = new Set(shown.map((node) => node.id));
    return { level, shown, links: agent.edges.filter((edge) => ids.has(edge.from) && ids.has(edge.to)) };
  }, [agent, component, pending]);
  const retell = formOf(agent) === "long";
  const placed = hasPositions(shown, retell);
  const fromFile = placed && !automatic;
  const key = `${component} ${automatic} ${shown.length === 0}`;

  // biome-ignore lint/correctness/useExhaustiveDependencies: it is chosen once, so that a drag moves nothing else
  const arrangement = useMemo(() => (placed ? arrangementOf(shown, links, retell) : topDown), [key]);
  const placement = useMemo(
    () => (fromFile ? positioned(shown, links, arrangement) : ranked(shown, links)),
    [shown, links, fromFile, arrangement],
  );

  const { scale } = fromFile ? arrangement : topDown;
  const inFile = ({ x, y }: Point): Point => ({ x: Math.round(x / scale.x), y: Math.round(y / scale.y) });
  function movesFor(id: string, dropped: Point): Moves {
    const unplaced = new Set(shown.filter(({ position }) => !fromFile || !position).map((node) => node.id));
    const held = [...placement.boxes].filter(([other]) => unplaced.has(other));
    return new Map([...held, [id, dropped] as const].map(([each, point]) => [each, inFile(point)]));
  }
  function roomBeside(node: FlowNode) {
    const box = placement.boxes.get(node.id);
    return fromFile && box ? inFile(clearOf([...placement.boxes.values()], box, gap + 2)) : undefined;
  }
  return { key, level, shown, links, placement, placed, movesFor, roomBeside };
}
