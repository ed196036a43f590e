// The edits behind what is done on the graph. Renames and removals reach further, so the server plans them.
import { allSlots } from "../catalog";
import { append } from "../edit/edits";
import { formOf, localId, newId, scopeOf, siblingsOf, startKey, targetOf, withTarget } from "../edit/forms";
import type { Point } from "../graph/geometry";
import { at, type Fields, fieldsOf, isFields, type Json, mapsOf, same } from "../json";
import type { Agent, Edit, FlowNode } from "../types";
import { unusedName } from "./names";

export const sourceOf = (agent: Agent, node: FlowNode): Fields => fieldsOf(node.path && at(agent.source, node.path));

/** False for a node in another file, and for a single-prompt agent's only one. */
export const isListed = (agent: Agent, node: FlowNode): boolean => Boolean(node.path) && !same(node.path, agent.engine);

const startPath = (agent: Agent, node: FlowNode) => [...scopeOf(node), startKey(formOf(agent))];

/** With no start given, the first node is the start, but only for as long as it stays first. */
export const isMarkedAsStart = (agent: Agent, node: FlowNode): boolean =>
  at(agent.source, startPath(agent, node)) === localId(node);

export const startingAt = (agent: Agent, node: FlowNode): Edit[] => [
  { path: startPath(agent, node), value: localId(node) },
];

/**
 * Retell keeps a position on each node. A short flow keeps them in one table at its end, as convert
 * does, so that its nodes read as before. A node that is given no point loses its position.
 */
export function moving(agent: Agent, moves: [FlowNode, Point?][]): Edit[] {
  const placed = (old: Json | undefined, point?: Point) => ({ ...fieldsOf(old), x: point?.x, y: point?.y });
  if (formOf(agent) === "long") {
    return moves.map(([node, point]) => ({
      path: [...(node.path ?? []), "display_position"],
      value: placed(sourceOf(agent, node).display_position, point),
    }));
  }
  return [...Map.groupBy(moves, ([node]) => JSON.stringify(scopeOf(node)))].map(([scope, inScope]) => {
    const path = [...JSON.parse(scope), "layout"];
    const table = new Map(Object.entries(fieldsOf(at(agent.source, path))));
    for (const [node, point] of inScope) table.set(localId(node), placed(table.get(localId(node)), point));
    const lines = [...table].filter(([, line]) => !same(line, {}));
    return { path, value: lines.length > 0 ? Object.fromEntries(lines) : undefined };
  });
}

/** Nothing leads to the copy yet, so it is not global either. Its loops lead to itself. */
export function duplicating(agent: Agent, node: FlowNode, point?: Point): { edits: Edit[]; id: string } {
  const form = formOf(agent);
  const siblings = siblingsOf(agent, node);
  const id = unusedName(localId(node).replace(/_\d{1,3}$/, ""), "_", siblings.map(localId));
  const copyOfEdge = (edge: Json | undefined) => {
    const loops = targetOf(edge) === localId(node);
    if (!isFields(edge)) return loops ? id : edge;
    const own = form === "long" && edge.id ? { ...edge, id: newId("edge") } : edge;
    return loops ? withTarget(own, id, form) : own;
  };
  const copy: Fields = { ...sourceOf(agent, node), global_node_setting: undefined };
  for (const key of new Set(allSlots.flatMap((slot) => [slot.short, slot.long]))) {
    if (key && copy[key]) copy[key] = copyOfEdge(copy[key]);
  }
  if (copy.edges) copy.edges = mapsOf(copy.edges).map((edge) => copyOfEdge(edge) ?? null);
  const names = agent.nodes.map(({ name }) => name);
  const identity =
    form === "state" ? { name: id } : { id, name: copy.name ? unusedName(node.name, " ", names) : undefined };

  const added = append(agent, node.path?.slice(0, -1) ?? [], { ...copy, ...identity });
  const twin = { ...node, id: node.parent ? `${node.parent}/${id}` : id, path: added.path };
  return { edits: [added, ...(point ? moving(agent, [[twin, point]]) : [])], id: twin.id };
}
