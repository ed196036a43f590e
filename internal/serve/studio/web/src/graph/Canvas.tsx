import { Background, Controls, MiniMap, ReactFlow } from "@xyflow/react";
import { ChevronLeft, CircleCheck, Plus, TriangleAlert } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { typeOf } from "../catalog";
import { AddNode } from "../edit/AddNode";
import type { Selection } from "../panel";
import type { Agent, FlowNode } from "../types";
import { classes, count, Options } from "../ui";
import type { Save } from "../useAgent";
import { Card, type CardNode } from "./Card";
import type { Highlight } from "./highlight";
import { Link, type LinkEdge } from "./Link";
import { hasPositions, positioned, ranked } from "./layout";
import { Search, search } from "./Search";
import { useCamera } from "./useCamera";

const nodeTypes = { card: Card };
const edgeTypes = { link: Link };
/** Below this zoom a card shows only its name, large. */
const farZoom = 0.5;
/** Laying out more nodes than this would hold up the page. */
const mostDrawn = 500;

interface CanvasProps {
  agent: Agent;
  save: Save;
  selection: Selection;
  highlight: Highlight;
  onSelect: (selection: Selection) => void;
  /** Ends the toolbar. */
  children: ReactNode;
}

export function Canvas({ agent: saved, save, selection, highlight, onSelect: select, children }: CanvasProps) {
  const { version } = highlight;
  const agent = useMemo(
    () => (version ? { ...saved, ...version, engine: undefined, problems: [] } : saved),
    [saved, version],
  );
  // The panels edit the file, so a node of another version does not open in them.
  const onSelect = version ? () => {} : select;
  const frame = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [automatic, setAutomatic] = useState(false);
  const [adding, setAdding] = useState(false);
  const [hovered, setHovered] = useState<string>();
  const [far, setFar] = useState(false);
  const byId = useMemo(() => new Map(agent.nodes.map((node) => [node.id, node])), [agent]);
  const { component, open, focus } = useComponent(byId, selection, highlight.current);

  const level = useMemo(() => agent.nodes.filter((node) => node.parent === component?.id), [agent, component]);
  const fromFile = hasPositions(level) && !automatic;
  const { shown, links, placement } = useMemo(() => {
    const shown = level.slice(0, mostDrawn);
    const ids = new Set(shown.map((node) => node.id));
    const links = agent.edges.filter((edge) => ids.has(edge.from) && ids.has(edge.to));
    return { shown, links, placement: (fromFile ? positioned : ranked)(shown, links) };
  }, [agent, level, fromFile]);
  useCamera(frame, placement, shown.find((node) => node.start)?.id, `${component?.id} ${fromFile}`, focus);

  const found = useMemo(() => (query ? search(agent, query) : []), [agent, query]);
  const within = (node: FlowNode, id?: string) => id === node.id || byId.get(id ?? "")?.parent === node.id;
  const stateOf = (key: string) => (highlight.edges.has(key) ? "lit" : highlight.missing?.has(key) ? "missing" : "");

  const nodes = shown.map((node): CardNode => {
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
        node.id === selection.id && "chosen",
        within(node, highlight.current) && "current",
        highlight.nodes.has(node.id) && "visited",
        query !== "" && !found.some((match) => within(node, match.id)) && "faded",
      ),
      data: {
        node,
        problems: agent.problems.filter((problem) => within(node, problem.node)),
        exits: fromFile ? links.filter((edge) => edge.from === node.id) : undefined,
        stateOf,
        traffic: highlight.traffic,
        marks: highlight.marks?.get(node.id),
        onOpen: agent.nodes.some((inner) => inner.parent === node.id) ? () => open(node.id) : undefined,
      },
    };
  });

  const edges = links.flatMap((edge): LinkEdge[] => {
    const [from, to] = [placement.boxes.get(edge.from), placement.boxes.get(edge.to)];
    if (!from || !to) return [];
    const state = stateOf(edge.key) || ([edge.from, edge.to].includes(hovered ?? selection.id ?? "") ? "near" : "");
    const data = {
      edge,
      state,
      from,
      to,
      traffic: highlight.traffic?.get(edge.key),
      route: placement.routes?.get(edge.key),
    };
    return [
      {
        id: edge.key,
        type: "link",
        source: edge.from,
        sourceHandle: fromFile ? edge.key : null,
        target: edge.to,
        data,
      },
    ];
  });

  function onKeyDown(key: KeyboardEvent) {
    const { id } = (key.target as HTMLElement).dataset;
    if (id && (key.key === "Enter" || key.key === " ")) onSelect({ id });
    if (key.key === "Escape") onSelect({});
  }

  const failed = agent.problems.some((problem) => problem.severity === "error");
  return (
    <section className="canvas" aria-label="Graph">
      <div className="toolbar">
        {component && (
          <button type="button" title="Back to the main flow" onClick={() => open(undefined)}>
            <ChevronLeft /> Main flow <span className="muted clip">/ {component.name}</span>
          </button>
        )}
        <Search
          agent={agent}
          query={query}
          found={found}
          onQuery={setQuery}
          onPick={({ id }) => onSelect({ id, reveal: true })}
        />
        <span className="grow muted">{level.length > mostDrawn && `The first ${mostDrawn} nodes are drawn.`}</span>
        {hasPositions(level) && (
          <Options
            label="Layout"
            value={automatic}
            onChange={setAutomatic}
            options={[
              { value: false, label: "As saved" },
              { value: true, label: "Automatic" },
            ]}
          />
        )}
        {version && <span className="chip warning">The flow as this call ran it</span>}
        <button
          type="button"
          hidden={Boolean(version)}
          className={failed ? "error" : agent.problems.length > 0 ? "warning" : "passed"}
          onClick={() => onSelect({ reveal: true })}
        >
          {agent.problems.length > 0 ? <TriangleAlert /> : <CircleCheck />}
          {agent.problems.length > 0 ? count(agent.problems.length, "finding") : "No findings"}
        </button>
        <button
          type="button"
          disabled={!agent.engine || (component && !level[0]?.path)}
          onClick={() => setAdding(true)}
        >
          <Plus /> Add node
        </button>
        {children}
      </div>
      <div
        ref={frame}
        className={classes(
          "frame",
          far && "far",
          query && "searching",
          highlight.missing && "coverage",
          highlight.traffic && "chart",
        )}
      >
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          edgeTypes={edgeTypes}
          minZoom={0.08}
          maxZoom={1.6}
          nodesDraggable={false}
          nodesConnectable={false}
          elementsSelectable={false}
          edgesFocusable={false}
          zoomOnDoubleClick={false}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          onKeyDown={onKeyDown}
          onNodeClick={(_, { id }) => onSelect({ id })}
          onNodeDoubleClick={(_, node) => node.data.onOpen?.()}
          onNodeMouseEnter={(_, { id }) => setHovered(id)}
          onNodeMouseLeave={() => setHovered(undefined)}
          onPaneClick={() => onSelect({})}
          onViewportChange={({ zoom }) => setFar(zoom < farZoom)}
        >
          <Background gap={22} size={1.4} />
          <Controls showInteractive={false} />
          {shown.length > 14 && (
            <MiniMap<CardNode>
              pannable
              zoomable
              style={{ width: 170, height: 110 }}
              nodeClassName={(node) => typeOf(node.data.node.type).look.hue}
            />
          )}
        </ReactFlow>
      </div>
      {adding && (
        <AddNode
          agent={agent}
          siblings={level}
          after={level.find((node) => node.id === selection.id)}
          save={save}
          onClose={(id) => {
            setAdding(false);
            if (id) onSelect({ id, reveal: true });
          }}
        />
      )}
    </section>
  );
}

/** Keeps the open component, which follows the call and a node that is picked from a list. */
function useComponent(byId: Map<string, FlowNode>, selection: Selection, current: string | undefined) {
  const [openId, open] = useState<string>();
  const [focus, setFocus] = useState<Selection>({});
  const [seen, setSeen] = useState({ selection, current });
  if (seen.selection !== selection || seen.current !== current) {
    setSeen({ selection, current });
    const id = seen.current !== current ? current : selection.reveal ? selection.id : undefined;
    if (id) {
      open(byId.get(id)?.parent);
      setFocus({ id, reveal: seen.current === current });
    }
  }
  return { component: byId.get(openId ?? ""), open, focus };
}
