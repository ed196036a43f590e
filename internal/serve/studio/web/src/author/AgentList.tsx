import { Plus } from "lucide-react";
import type { MouseEvent } from "react";
import type { Overview } from "../types";
import { count } from "../ui";

interface AgentListProps {
  overview: Overview;
  addressOf: (id: string) => string;
  onOpen: (id: string, click: MouseEvent) => void;
  onNew: () => void;
}

export function AgentList({ overview, addressOf, onOpen, onNew }: AgentListProps) {
  const newFlow = (
    <button type="button" className="primary" onClick={onNew}>
      <Plus /> New flow
    </button>
  );
  return (
    <main className="agents">
      {overview.agents.length === 0 ? (
        <div className="welcome stack">
          <img src="/studio/assets/icon.svg" alt="" width={48} height={48} />
          <h1>There is no flow here yet</h1>
          <p className="muted">
            Start with a blank one, an example or an export from Retell. A flow that you save in the folder appears here
            too.
          </p>
          {newFlow}
        </div>
      ) : (
        <header className="row">
          <h1 className="grow">Agents</h1>
          {newFlow}
        </header>
      )}
      <ul>
        {overview.agents.map((agent) => (
          <li key={agent.id}>
            <a href={addressOf(agent.id)} onClick={(click) => onOpen(agent.id, click)}>
              <strong className="clip">{agent.id}</strong>
              <span className="muted clip">{agent.file}</span>
              <span className="row wrap">
                {agent.kind && <span className="chip">{agent.kind}</span>}
                {agent.nodes > 1 && <span className="chip">{count(agent.nodes, "node")}</span>}
                {agent.errors > 0 && <span className="chip error">{count(agent.errors, "error")}</span>}
                {agent.warnings > 0 && <span className="chip warning">{count(agent.warnings, "warning")}</span>}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </main>
  );
}
