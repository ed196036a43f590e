import { Phone, RefreshCw } from "lucide-react";
import { useEffect, useState } from "react";
import { route, useLoaded } from "../api";
import { unlit } from "../graph/highlight";
import type { PanelProps } from "../panel";
import type { Trace } from "../types";
import { Alert, IconButton } from "../ui";
import { Player } from "./Player";
import type { Recording } from "./types";

export function Recordings({ agent, active, onHighlight }: PanelProps) {
  const [loads, setLoads] = useState(0);
  const [name, setName] = useState<string>();
  const url = route("agents", agent.id, "records");
  const list = useLoaded<{ recording: boolean; records: Recording[] }>(active ? url : undefined, loads);
  const open = useLoaded<Trace & { note?: string }>(name && route("agents", agent.id, "records", name));
  useEffect(() => {
    if (!open.data) onHighlight(unlit);
  }, [open.data, onHighlight]);

  if (name && open.data) {
    return (
      <Player agent={agent} title={name} trace={open.data} onHighlight={onHighlight} onClose={() => setName(undefined)}>
        {open.data.note && <p className="bar warning">{open.data.note}</p>}
      </Player>
    );
  }
  return (
    <>
      <header className="bar">
        <strong className="grow">Recorded calls</strong>
        <IconButton icon={RefreshCw} label="Look again" onClick={() => setLoads(loads + 1)} />
      </header>
      <div className="scroll stack">
        <Alert>{list.error ?? open.error}</Alert>
        {list.data?.records.length === 0 && (
          <p className="muted">
            {list.data.recording ? (
              "No call to this agent has been recorded yet."
            ) : (
              <>
                Start the server with <code>--record DIR</code>, and its calls will be here to step through.
              </>
            )}
          </p>
        )}
        <ul className="list">
          {list.data?.records.map((record) => (
            <li key={record.name}>
              <button type="button" onClick={() => setName(record.name)}>
                <Phone />
                <span className="clip grow">{record.name}</span>
                <span className="muted">{new Date(record.time).toLocaleString()}</span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
