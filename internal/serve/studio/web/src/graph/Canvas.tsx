import { ChevronLeft, Plus } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { isListed, moving } from "../author/changes";
import { useNotice } from "../author/Notice";
import { UndoButtons } from "../author/UndoButtons";
import { useAuthoring } from "../author/useAuthoring";
import type { History } from "../author/useHistory";
import { useMoves } from "../author/useMoves";
import { AddNode } from "../edit/AddNode";
import { formOf } from "../edit/forms";
import { Unsaved } from "../edit/Unsaved";
import type { Selection } from "../panel";
import type { Agent } from "../types";
import type { Save } from "../useAgent";
import { Board } from "./Board";
import type { Highlight } from "./highlight";
import { Search, search } from "./Search";
import { FindingsButton, LayoutSwitch } from "./Toolbar";
import { mostDrawn, useScene } from "./useScene";

interface CanvasProps {
  agent: Agent;
  save: Save;
  history: History;
  selection: Selection;
  highlight: Highlight;
  onSelect: (selection: Selection) => void;
  /** Ends the toolbar. */
  children: ReactNode;
}

export function Canvas({ agent: saved, save, history, selection, highlight, onSelect: select, children }: CanvasProps) {
  const { version } = highlight;
  const agent = useMemo(
    () => (version ? { ...saved, ...version, engine: undefined, problems: [] } : saved),
    [saved, version],
  );
  // The panels edit the file, so a node of another version does not open in them.
  const onSelect = version ? () => {} : select;
  const [query, setQuery] = useState("");
  const [automatic, setAutomatic] = useState(false);
  const [adding, setAdding] = useState(false);
  const { component, open, focus } = useComponent(agent, selection, highlight.current);
  const found = useMemo(() => (query ? search(agent, query) : undefined), [agent, query]);

  const { notice, tell, fail } = useNotice();
  const { pending, move } = useMoves(saved, save, fail);
  const scene = useScene(agent, component?.id, automatic, pending);
  const { level, placed } = scene;
  const authoring = useAuthoring({ agent: saved, save, roomBeside: scene.roomBeside, onSelect, onFailure: fail });
  const editable = !version && !agent.unreadable && level.every((node) => isListed(agent, node));
  // States have no positions. The automatic layout is only a view of a flow that has them.
  const movable = editable && !agent.promptAgent && level.length > 1 && !(placed && automatic);

  function forgetPositions() {
    save(
      moving(
        agent,
        level.map((node) => [node]),
      ),
    ).then(() => setAutomatic(false), fail);
  }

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
          found={found ?? []}
          onQuery={setQuery}
          onPick={({ id }) => onSelect({ id, reveal: true })}
        />
        {!version && <UndoButtons history={history} onDone={tell} onFailure={fail} />}
        <span className="grow muted">{level.length > mostDrawn && `The first ${mostDrawn} nodes are drawn.`}</span>
        {placed && (
          <LayoutSwitch
            automatic={automatic}
            onChange={setAutomatic}
            onForget={editable && formOf(agent) === "short" ? forgetPositions : undefined}
          />
        )}
        {version && <span className="chip warning">The flow as this call ran it</span>}
        {!version && <FindingsButton problems={agent.problems} onClick={() => onSelect({ reveal: true })} />}
        <button
          type="button"
          disabled={!agent.engine || (component && !level[0]?.path)}
          onClick={() => setAdding(true)}
        >
          <Plus /> <span className="roomy">Add node</span>
          <Unsaved dot under={["new node"]} />
        </button>
        {children}
      </div>
      <Board
        agent={agent}
        scene={scene}
        highlight={highlight}
        found={found}
        chosen={selection.id}
        focus={focus}
        commandsFor={editable ? authoring.commandsFor : () => []}
        onSelect={onSelect}
        onOpen={open}
        onMove={movable ? (id, position) => move(scene.movesFor(id, position)) : undefined}
        onConnect={editable ? authoring.connect : undefined}
        onUnlink={editable ? authoring.unlink : undefined}
      />
      {notice}
      {authoring.dialog}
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
function useComponent(agent: Agent, selection: Selection, current: string | undefined) {
  const nodeOf = (id?: string) => agent.nodes.find((node) => node.id === id);
  const [openId, open] = useState<string>();
  const [focus, setFocus] = useState<Selection>({});
  const [seen, setSeen] = useState({ selection, current });
  if (seen.selection !== selection || seen.current !== current) {
    setSeen({ selection, current });
    const id = seen.current !== current ? current : selection.reveal ? selection.id : undefined;
    if (id) {
      open(nodeOf(id)?.parent);
      setFocus({ id, reveal: seen.current === current });
    }
  }
  return { component: nodeOf(openId), open, focus };
}
