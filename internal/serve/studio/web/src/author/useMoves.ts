import { useEffect, useRef, useState } from "react";
import type { Point } from "../graph/geometry";
import type { Agent, FlowNode } from "../types";
import type { Save } from "../useAgent";
import { moving } from "./changes";

export type Moves = Map<string, Point>;

/** Holds nodes where they were dropped until the file has them there. Moves during a save go together in the next. */
export function useMoves(agent: Agent, save: Save, onFailure: (failure: unknown) => void) {
  const [pending, setPending] = useState<Moves>(new Map());
  const saving = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each save ends by changing pending
  useEffect(() => {
    if (saving.current || pending.size === 0) return;
    saving.current = true;
    const moves = agent.nodes
      .filter(({ id }) => pending.has(id))
      .map((node): [FlowNode, Point?] => [node, pending.get(node.id)]);
    save(moving(agent, moves))
      .catch(onFailure)
      .finally(() => {
        saving.current = false;
        setPending((latest) => new Map([...latest].filter(([id, point]) => pending.get(id) !== point)));
      });
  }, [pending]);
  return { pending, move: (moves: Moves) => setPending((earlier) => new Map([...earlier, ...moves])) };
}
