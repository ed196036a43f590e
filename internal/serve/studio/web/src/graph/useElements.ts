// What React Flow draws. It redraws only the objects that are new, so a drag or a hover makes few.
import { useMemo } from "react";
import { typeOf } from "../catalog";
import type { Agent, FlowEdge, FlowNode } from "../types";
import { classes } from "../ui";
import type { CardNode } from "./Card";
import type { Point } from "./geometry";
import type { Highlight } from "./highlight";
import type { LinkEdge } from "./Link";
import { routeBetween } from "./routes";
import { useUnchanged } from "./steady";
import type { Scene } from "./useScene";

export interface Dragged {
  id: string;
  position: Point;
}

export interface Drawn {
  agent: Agent;
  scene: Scene;
  highlight: Highlight;
  /** Absent while nothing is searched for. */
  found?: FlowNode[];
  chosen?: string;
  hovered?: string;
  dragged?: Dragged;
  onOpen: (component: string) => void;
  /** Both are absent where the flow cannot be edited. */
  onConnect?: (from: string, to?: string) => void;
  onUnlink?: (edge: FlowEdge) => void;
}

const stateIn = (highlight: Highlight, key: string) =>
  highlight.edges.has(key) ? "lit" : highlight.missing?.has(key) ? "missing" : "";

export function useCards({ agent, scene, highlight, found, chosen, dragged, onOpen, onConnect, onUnlink }: Drawn) {
  const { shown, links, placement } = scene;
  const fresh = useMemo(() => {
    const parents = new Map(agent.nodes.map((node) => [node.id, node.parent]));
    const components = new Set(parents.values());
    const exits = Map.groupBy(links, (edge) => edge.from);
    const within = (node: FlowNode, id = "") => id === node.id || parents.get(id) === node.id;
    return shown.map((node): CardNode => {
      const { x, y, width, height } = placement.boxes.get(node.id) ?? { x: 0, y: 0, width: 0, height: 0 };
      return {
        id: node.id,
        type: "card",
        position: { x, y },
        width,
        height,
        measured: { width, height },
        ariaLabel: `${typeOf(node.type).look.label} node ${node.name}`,
        className: classes(
          within(node, highlight.current) && "current",
          highlight.nodes.has(node.id) && "visited",
          found && !found.some((match) => within(node, match.id)) && "faded",
        ),
        data: {
          node,
          problems: agent.problems.filter((problem) => within(node, problem.node)),
          exits: placement.routes ? undefined : (exits.get(node.id) ?? []),
          stateOf: (key) => stateIn(highlight, key),
          traffic: highlight.traffic,
          marks: highlight.marks?.get(node.id),
          opens: components.has(node.id),
          onOpen,
          onConnect,
          onUnlink,
        },
      };
    });
  }, [agent, shown, links, placement, highlight, found, onOpen, onConnect, onUnlink]);
  const cards = useUnchanged(fresh, [highlight, onOpen, onConnect, onUnlink]);

  return useMemo(
    () =>
      cards.map((card) => {
        const marked = card.id === chosen ? { ...card, className: classes(card.className, "chosen") } : card;
        return card.id === dragged?.id ? { ...marked, position: dragged.position, zIndex: 1 } : marked;
      }),
    [cards, chosen, dragged],
  );
}

export function useLinks({ scene: { links, placement }, highlight, chosen, hovered, dragged, onUnlink }: Drawn) {
  const fresh = useMemo(
    () =>
      links.flatMap((edge): LinkEdge[] => {
        const to = placement.boxes.get(edge.to);
        if (!to) return [];
        const route = placement.routes?.get(edge.key);
        const traffic = highlight.traffic?.get(edge.key);
        const data = { edge, state: stateIn(highlight, edge.key), traffic, route, to, onUnlink };
        const sourceHandle = route ? null : edge.key;
        return [{ id: edge.key, type: "link", source: edge.from, sourceHandle, target: edge.to, data }];
      }),
    [links, placement, highlight, onUnlink],
  );
  const resting = useUnchanged(fresh, [highlight, onUnlink]);

  const near = dragged?.id ?? hovered ?? chosen;
  return useMemo(() => {
    const boxes = new Map(placement.boxes);
    const moved = dragged && boxes.get(dragged.id);
    if (moved) boxes.set(dragged.id, { ...moved, ...dragged.position });
    return resting.map((link): LinkEdge => {
      const [from, to] = [boxes.get(link.source), boxes.get(link.target)];
      if (!link.data || !from || !to || (link.source !== near && link.target !== near)) return link;
      const { edge, state, route } = link.data;
      const followed = route && moved ? routeBetween(edge, from, to) : route;
      return { ...link, data: { ...link.data, state: state || "near", route: followed, to } };
    });
  }, [resting, placement, near, dragged]);
}
