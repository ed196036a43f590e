import { Background, Controls, MiniMap, type OnConnectEnd, ReactFlow, type Viewport } from "@xyflow/react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { type Command, keysOf } from "../author/useAuthoring";
import { typeOf } from "../catalog";
import type { Selection } from "../panel";
import type { FlowNode } from "../types";
import { classes } from "../ui";
import { Card, type CardNode } from "./Card";
import { Commands } from "./Commands";
import type { Point } from "./geometry";
import { Link, type LinkEdge } from "./Link";
import { useSteady } from "./steady";
import { useCamera } from "./useCamera";
import { type Dragged, type Drawn, useCards, useLinks } from "./useElements";

const nodeTypes = { card: Card };
const edgeTypes = { link: Link };
/** Below this zoom a card shows only its name, large. */
const farZoom = 0.5;
const nudge = 20;
const nudges: Record<string, Point> = {
  "Shift+ArrowLeft": { x: -nudge, y: 0 },
  "Shift+ArrowRight": { x: nudge, y: 0 },
  "Shift+ArrowUp": { x: 0, y: -nudge },
  "Shift+ArrowDown": { x: 0, y: nudge },
};

interface BoardProps extends Omit<Drawn, "hovered" | "dragged"> {
  focus: Selection;
  commandsFor: (node?: FlowNode) => Command[];
  onSelect: (selection: Selection) => void;
  /** Absent where nodes cannot be moved. */
  onMove?: (id: string, position: Point) => void;
}

/** The surface that the graph is drawn on, and what the pointer and the keys do there. */
export function Board({ focus, commandsFor, onSelect, onMove, ...drawn }: BoardProps) {
  const { scene, highlight, found, chosen, onConnect } = drawn;
  const frame = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<string>();
  const [dragged, setDragged] = useState<Dragged>();
  const [far, setFar] = useState(false);
  const [connecting, setConnecting] = useState(false);
  const cards = useCards({ ...drawn, dragged });
  const links = useLinks({ ...drawn, hovered, dragged });
  const nodeOf = (id?: string) => scene.shown.find((node) => node.id === id);
  // The list of calls beside a chart takes room from the graph, so the first chart is framed anew.
  const [charted, setCharted] = useState(false);
  if (drawn.highlight.traffic && !charted) setCharted(true);
  useCamera(frame, scene.placement, scene.shown.find((node) => node.start)?.id, `${scene.key} ${charted}`, focus);

  function onKeyDown(key: KeyboardEvent) {
    const focused = (key.target as HTMLElement).dataset.id;
    const keys = keysOf(key);
    const id = focused ?? chosen ?? "";
    const command = commandsFor(nodeOf(id)).find((each) => each.keys === keys && !each.disabled);
    const [box, step] = [scene.placement.boxes.get(id), nudges[keys]];
    if (focused && (key.key === "Enter" || key.key === " ")) onSelect({ id });
    else if (keys === "Escape") onSelect({});
    else if (box && step) onMove?.(id, { x: box.x + step.x, y: box.y + step.y });
    else if (!command) return;
    else if (!key.repeat) command.run();
    key.preventDefault();
    key.stopPropagation();
  }

  // An edge may be dropped anywhere on a card.
  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    setConnecting(false);
    const { clientX, clientY } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const to = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    if (fromNode && to) onConnect?.(fromNode.id, to);
  };

  const handlers = {
    onNodeClick: useSteady((_: unknown, { id }: CardNode) => onSelect({ id })),
    onNodeDoubleClick: useSteady((_: unknown, { id, data }: CardNode) => data.opens && data.onOpen(id)),
    onNodeMouseEnter: useSteady((_: unknown, { id }: CardNode) => setHovered(id)),
    onNodeMouseLeave: useSteady(() => setHovered(undefined)),
    onNodeDrag: useSteady((_: unknown, { id, position }: CardNode) => setDragged({ id, position })),
    onNodeDragStop: useSteady((_: unknown, { id, position }: CardNode) => {
      setDragged(undefined);
      onMove?.(id, position);
    }),
    onConnectStart: useSteady(() => setConnecting(true)),
    onConnectEnd: useSteady(onConnectEnd),
    onEdgeClick: useSteady((_: unknown, { source }: LinkEdge) => onSelect({ id: source })),
    onPaneClick: useSteady(() => onSelect({})),
    onViewportChange: useSteady(({ zoom }: Viewport) => setFar(zoom < farZoom)),
  };

  // The keys go on to a node that was just made or renamed, unless the focus is at work in a panel.
  useEffect(() => {
    const drawing = requestAnimationFrame(() => {
      const { activeElement, body } = document;
      const card = frame.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(chosen ?? "")}"]`);
      if (activeElement === body || frame.current?.contains(activeElement)) card?.focus({ preventScroll: true });
    });
    return () => cancelAnimationFrame(drawing);
  }, [chosen]);

  const commands = commandsFor(nodeOf(chosen));
  return (
    <div
      ref={frame}
      className={classes(
        "frame",
        far && "far",
        found && "searching",
        connecting && "connecting",
        highlight.missing && "coverage",
        highlight.traffic && "chart",
      )}
    >
      <ReactFlow<CardNode, LinkEdge>
        nodes={cards}
        edges={links}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        minZoom={0.08}
        maxZoom={1.6}
        nodesDraggable={Boolean(onMove)}
        nodeDragThreshold={4}
        connectOnClick={false}
        connectionRadius={0}
        elementsSelectable={false}
        edgesFocusable={false}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        selectionKeyCode={null}
        onKeyDown={onKeyDown}
        {...handlers}
      >
        <Background gap={22} size={1.4} />
        <Controls showInteractive={false} />
        {scene.shown.length > 14 && <MiniMap<CardNode> pannable zoomable style={mapSize} nodeClassName={hueOf} />}
        {chosen && commands.length > 0 && !dragged && !connecting && (
          <Commands id={chosen} top={scene.placement.boxes.get(chosen)?.y ?? 0} commands={commands} />
        )}
      </ReactFlow>
    </div>
  );
}

const mapSize = { width: 170, height: 110 };
const hueOf = (card: CardNode) => typeOf(card.data.node.type).look.hue;
