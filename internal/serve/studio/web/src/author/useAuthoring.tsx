import { Copy, Flag, type LucideIcon, Pencil, Spline, Trash2 } from "lucide-react";
import { type KeyboardEvent, useCallback, useState } from "react";
import { typeOf } from "../catalog";
import type { Point } from "../graph/geometry";
import { same } from "../json";
import type { Selection } from "../panel";
import type { Agent, FlowEdge, FlowNode } from "../types";
import type { Save } from "../useAgent";
import { Connect } from "./Connect";
import { duplicating, isListed, isMarkedAsStart, startingAt } from "./changes";
import { Removal } from "./Removal";
import { Rename } from "./Rename";

/** Something that can be done to a node, by a button or by keys. */
export interface Command {
  label: string;
  icon: LucideIcon;
  keys: string;
  disabled?: boolean;
  run: () => void;
}

/** What a dialog is asking about. */
interface Task {
  kind: "connect" | "rename" | "remove";
  node: string;
  to?: string;
  edge?: FlowEdge;
}

interface Authoring {
  agent: Agent;
  save: Save;
  /** A position for a copy of the node, where the file keeps positions. */
  roomBeside: (node: FlowNode) => Point | undefined;
  onSelect: (selection: Selection) => void;
  onFailure: (failure: unknown) => void;
}

export function useAuthoring({ agent, save, roomBeside, onSelect, onFailure }: Authoring) {
  const [task, setTask] = useState<Task>();
  const nodeOf = (id?: string) => agent.nodes.find((node) => node.id === id);

  function duplicate(node: FlowNode) {
    const { edits, id } = duplicating(agent, node, roomBeside(node));
    save(edits).then(() => onSelect({ id, reveal: true }), onFailure);
  }

  function commandsFor(node?: FlowNode): Command[] {
    if (!node || !isListed(agent, node)) return [];
    const ask = (kind: Task["kind"]) => () => setTask({ kind, node: node.id });
    const start = () => save(startingAt(agent, node)).catch(onFailure);
    const ends = typeOf(node.type).role === "ends";
    return [
      { label: "Draw an edge", icon: Spline, keys: "E", disabled: ends, run: ask("connect") },
      { label: "Rename", icon: Pencil, keys: "F2", run: ask("rename") },
      { label: "Duplicate", icon: Copy, keys: "Ctrl+D", run: () => duplicate(node) },
      { label: "Start here", icon: Flag, keys: "Shift+S", disabled: isMarkedAsStart(agent, node), run: start },
      { label: "Remove from the flow", icon: Trash2, keys: "Delete", run: ask("remove") },
    ];
  }

  const close = () => setTask(undefined);
  function closeRename(id?: string) {
    close();
    if (id) onSelect({ id });
  }

  const node = nodeOf(task?.node);
  // An edge's key is its place in a list, so it holds only while that edge stays there.
  const edgeStays = !task?.edge || agent.edges.some((edge) => same(edge, task.edge));
  if (task && !(node && edgeStays)) close();
  const dialog =
    task &&
    node &&
    {
      connect: <Connect agent={agent} from={node} to={nodeOf(task.to)} save={save} onClose={close} />,
      rename: <Rename agent={agent} node={node} save={save} onClose={closeRename} />,
      remove: <Removal agent={agent} node={node} edge={task.edge} save={save} onClose={close} />,
    }[task.kind];

  return {
    commandsFor,
    dialog,
    connect: useCallback((from: string, to?: string) => setTask({ kind: "connect", node: from, to }), []),
    unlink: useCallback((edge: FlowEdge) => setTask({ kind: "remove", node: edge.from, edge }), []),
  };
}

/** Spells a key press as a command lists it. */
export function keysOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = key === "Backspace" ? "Delete" : key.length === 1 ? key.toUpperCase() : key;
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}
