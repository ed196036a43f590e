import { FilePlus, Moon, Sun, Unplug } from "lucide-react";
import { type MouseEvent, useEffect, useState } from "react";
import { navigate } from "./address";
import { type Connection, hasKey, route, setKey, useConnection, useLoaded } from "./api";
import { AgentList } from "./author/AgentList";
import { NewFlow } from "./author/NewFlow";
import { OpenAgent } from "./edit/drafts";
import { SaveQuestion } from "./edit/SaveQuestion";
import type { Overview } from "./types";
import { Alert, Field, IconButton } from "./ui";
import { useAgent } from "./useAgent";
import { Workspace } from "./Workspace";

const pollInterval = 2000;

const agentInAddress = () => decodeURIComponent(location.pathname.split("/")[2] ?? "");
const addressOf = (id: string) => `/studio/${encodeURIComponent(id)}`;

export function App() {
  const [id, setId] = useState(agentInAddress);
  const [tick, setTick] = useState(0);
  const [overview, setOverview] = useState<Overview>();
  const [creating, setCreating] = useState(false);
  const connection = useConnection();
  const polled = useLoaded<Overview>(route("agents"), tick);
  if (polled.data && polled.data !== overview) setOverview(polled.data);

  useEffect(() => {
    if (!polled.data && !polled.error) return; // each answer starts the wait for the next
    const timer = setTimeout(() => setTick((last) => last + 1), pollInterval);
    return () => clearTimeout(timer);
  }, [polled]);

  useEffect(() => {
    const follow = () => setId(agentInAddress());
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);

  useEffect(() => {
    document.title = id ? `${id} · callflow studio` : "callflow studio";
  }, [id]);

  function open(next: string, click?: MouseEvent) {
    click?.preventDefault();
    navigate(addressOf(next));
    setTick((last) => last + 1); // the list may have gained a flow
  }

  const locked = connection === "no-key" || connection === "weak-key";
  return (
    <div className="app">
      <header className="topbar">
        <a className="brand" href={addressOf("")} onClick={(click) => open("", click)}>
          <img src="/studio/assets/icon.svg" alt="" width={22} height={22} />
          callflow <span>studio</span>
        </a>
        {id && overview && (
          <select aria-label="Agent" value={id} onChange={(change) => open(change.target.value)}>
            {[...new Set([...overview.agents.map((agent) => agent.id), id])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {id && overview && <IconButton icon={FilePlus} label="New flow" onClick={() => setCreating(true)} />}
        <span className="muted clip grow">{overview?.agents.find((agent) => agent.id === id)?.file}</span>
        <ThemeSwitch />
      </header>
      {connection === "gone" && (
        <p className="banner" role="alert">
          <Unplug /> The server can't be reached. Start <code>callflow serve</code> again, and the studio will
          reconnect.
        </p>
      )}
      {locked && <KeyForm connection={connection} onKey={() => setTick(tick + 1)} />}
      {creating && overview && (
        <NewFlow taken={overview.agents.map((agent) => agent.id)} onCreated={open} onClose={() => setCreating(false)} />
      )}
      <div className="page" hidden={locked}>
        {overview && id && <AgentPage key={id} id={id} overview={overview} />}
        {overview && !id && (
          <AgentList overview={overview} addressOf={addressOf} onOpen={open} onNew={() => setCreating(true)} />
        )}
      </div>
    </div>
  );
}

function AgentPage({ id, overview }: { id: string; overview: Overview }) {
  const { agent, error, save, asking } = useAgent(id, overview);
  return (
    <OpenAgent value={id}>
      {error && (
        <p className="banner" role="alert">
          {error}
        </p>
      )}
      {agent && <Workspace agent={agent} save={save} hasModel={overview.model} />}
      {asking && <SaveQuestion {...asking} />}
    </OpenAgent>
  );
}

function KeyForm({ connection, onKey }: { connection: Connection; onKey: () => void }) {
  const [text, setText] = useState("");
  const refusal = connection === "weak-key" ? "This key may not edit agents." : "The server doesn't know this key.";
  return (
    <form
      className="key-form stack"
      onSubmit={(submit) => {
        submit.preventDefault();
        setKey(text);
        onKey();
      }}
    >
      <h1>Open the studio</h1>
      <Field label="API key" hint="The value of CALLFLOW_API_KEY, or another key that may edit agents.">
        <input type="password" autoComplete="off" value={text} onChange={(change) => setText(change.target.value)} />
      </Field>
      <Alert>{hasKey() && refusal}</Alert>
      <button className="primary" type="submit">
        Open
      </button>
    </form>
  );
}

function ThemeSwitch() {
  const [chosen, setChosen] = useState(localStorage.getItem("callflow-theme"));
  useEffect(() => {
    if (!chosen) return;
    document.documentElement.style.colorScheme = chosen;
    localStorage.setItem("callflow-theme", chosen);
  }, [chosen]);
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = dark ? "light" : "dark";
  return <IconButton icon={dark ? Sun : Moon} label={`Use the ${other} theme`} onClick={() => setChosen(other)} />;
}
