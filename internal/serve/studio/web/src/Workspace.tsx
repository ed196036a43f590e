import { ReactFlowProvider } from "@xyflow/react";
import { PanelRightClose, PanelRightOpen } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useHistory } from "./author/useHistory";
import { CallPanel } from "./call/CallPanel";
import { useTestCall } from "./call/useTestCall";
import { CallsPanel } from "./calls/CallsPanel";
import { placeOf } from "./calls/place";
import { NodePanel } from "./edit/NodePanel";
import { Settings } from "./edit/Settings";
import type { Place } from "./edit/SourceEditor";
import { SourcePanel } from "./edit/SourcePanel";
import { Unsaved } from "./edit/Unsaved";
import { Canvas } from "./graph/Canvas";
import { unlit } from "./graph/highlight";
import { OpenNodes } from "./names";
import type { Selection } from "./panel";
import { TestsPanel } from "./tests/TestsPanel";
import type { Agent } from "./types";
import { IconButton } from "./ui";
import type { Save } from "./useAgent";

const tabs = ["Test call", "Node", "Tests", "Calls", "Global settings", "Source"] as const;
type Tab = (typeof tabs)[number];

/** What the keys of each panel's drafts start with. */
const draftsIn: Partial<Record<Tab, string>> = { Node: "node", "Global settings": "settings", Source: "source" };

function firstTab(agent: Agent): Tab {
  if (placeOf(location.href)) return "Calls";
  if (agent.unreadable) return "Source";
  return agent.broken ? "Node" : "Test call";
}

export function Workspace({ agent, hasModel, ...props }: { agent: Agent; save: Save; hasModel: boolean }) {
  const { save, history } = useHistory(agent.id, props.save);
  const [tab, setTab] = useState(() => firstTab(agent));
  const [selection, setSelection] = useState<Selection>({});
  const [place, setPlace] = useState<Place>();
  const [wide, setWide] = useState(false);
  const [call, setCall] = useState(unlit);
  const [scenario, setScenario] = useState(unlit);
  const [calls, setCalls] = useState(unlit);
  const testCall = useTestCall(agent.id);

  function openAsCall(file: string) {
    void testCall.openScenario(file);
    setTab("Test call");
  }

  function select(next: Selection) {
    setSelection(next);
    if (!next.id && !next.reveal) return;
    setTab("Node");
    setWide(false);
  }

  function showLine(next: Place) {
    setPlace(next);
    setTab("Source");
  }

  // Every panel stays mounted, so that a call or a half-filled form outlasts a look at another.
  const panels: Record<Tab, ReactNode> = {
    "Test call": <CallPanel agent={agent} hasModel={hasModel} testCall={testCall} onHighlight={setCall} />,
    Node: <NodePanel agent={agent} id={selection.id} save={save} onSelect={select} onSource={showLine} />,
    Tests: (
      <TestsPanel
        agent={agent}
        hasModel={hasModel}
        onOpenAsCall={openAsCall}
        active={tab === "Tests"}
        onHighlight={setScenario}
      />
    ),
    Calls: (
      <CallsPanel agent={agent} active={tab === "Calls"} onHighlight={setCalls} onWanted={() => setTab("Calls")} />
    ),
    "Global settings": <Settings agent={agent} save={save} />,
    Source: <SourcePanel agent={agent} save={save} active={tab === "Source"} place={place} onPlace={showLine} />,
  };

  function moveBetweenTabs(key: KeyboardEvent) {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key.key];
    if (!step) return;
    const index = (tabs.indexOf(tab) + step) % tabs.length;
    setTab(tabs[index] ?? tab);
    (key.currentTarget.children[index] as HTMLElement).focus();
  }

  return (
    <OpenNodes value={agent.nodes}>
      <main className="workspace">
        <aside className="side" hidden={wide}>
          <div role="tablist" aria-label="Panels" onKeyDown={moveBetweenTabs}>
            {tabs.map((name) => (
              <button
                key={name}
                type="button"
                role="tab"
                aria-selected={name === tab}
                tabIndex={name === tab ? 0 : -1}
                onClick={() => setTab(name)}
              >
                {name}
                {draftsIn[name] && <Unsaved dot under={[draftsIn[name]]} />}
              </button>
            ))}
          </div>
          {tabs.map((name) => (
            <section key={name} role="tabpanel" aria-label={name} hidden={name !== tab}>
              {panels[name]}
            </section>
          ))}
        </aside>
        <ReactFlowProvider>
          <Canvas
            agent={agent}
            save={save}
            history={history}
            selection={selection}
            onSelect={select}
            highlight={tab === "Tests" ? scenario : tab === "Calls" ? calls : call}
          >
            <IconButton
              icon={wide ? PanelRightOpen : PanelRightClose}
              label={wide ? "Show the panels" : "Hide the panels"}
              onClick={() => setWide(!wide)}
            />
          </Canvas>
        </ReactFlowProvider>
      </main>
    </OpenNodes>
  );
}
