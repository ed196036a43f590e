import { Phone } from "lucide-react";
import { useState } from "react";
import { route, useLoaded } from "../api";
import { timeOf } from "../calls/words";
import { Pairs, type Row } from "../edit/Pairs";
import type { Agent } from "../types";
import { Alert, Form, Options } from "../ui";
import type { CallSummary } from "./types";
import type { TestCall } from "./useTestCall";

/** Starts a test call, or opens an earlier one. */
export function CallSetup({ agent, hasModel, testCall }: { agent: Agent; hasModel: boolean; testCall: TestCall }) {
  const [model, setModel] = useState(hasModel);
  const [live, setLive] = useState(false);
  const [variables, setVariables] = useState<Row[]>(() => agent.inputs.map((name) => [name, ""]));
  if (testCall.call) return null;

  const given = Object.fromEntries(variables.filter(([name, value]) => name && value));
  return (
    <Form className="scroll stack" onSubmit={() => testCall.start({ model, live, variables: given })}>
      <div className="stack tight">
        <h2>Who picks the edges</h2>
        <Options
          label="Who picks the edges"
          value={model}
          onChange={setModel}
          options={[
            { value: false, label: "You" },
            { value: true, label: "The model", disabled: !hasModel },
          ]}
        />
        <small className="muted">
          {model ? "The model speaks and chooses, as in a real call." : "You answer wherever a model would."}
          {!hasModel && " To use a model, start the server with --model."}
        </small>
      </div>
      <div className="stack tight">
        <h2>Tools</h2>
        <Options
          label="Tools"
          value={live}
          onChange={setLive}
          options={[
            { value: false, label: "Mocked" },
            { value: true, label: "Live" },
          ]}
        />
        <small className={live ? "warning" : "muted"}>
          {live ? "Tools really run, with whatever they change." : "You give each tool's result. Nothing is called."}
        </small>
      </div>
      <Pairs label="Variables" noun="variable" rows={variables} onChange={setVariables} />
      <Alert>{testCall.error}</Alert>
      <button className="primary large" type="submit" disabled={agent.broken}>
        <Phone /> Start call
      </button>
      {agent.broken && <small className="invalid">The flow has errors, so it can't take a call.</small>}
      <EarlierCalls agent={agent} onOpen={testCall.open} />
    </Form>
  );
}

function EarlierCalls({ agent, onOpen }: { agent: Agent; onOpen: (id: string) => void }) {
  const calls = useLoaded<{ calls: CallSummary[] }>(route("agents", agent.id, "test-calls")).data?.calls ?? [];
  if (calls.length === 0) return null;
  const nameOf = (id: string) => agent.nodes.find((node) => node.id === id)?.name ?? id;
  return (
    <section className="stack tight">
      <h2>Earlier test calls</h2>
      <ul className="list">
        {calls.map((call) => (
          <li key={call.id}>
            <button type="button" onClick={() => onOpen(call.id)}>
              <span className="grow">
                <span className="clip">{call.words ? `“${call.words}”` : "The caller said nothing"}</span>
                <small className="muted clip">
                  {timeOf(Date.parse(call.began))} · {call.ended ? "ended" : "stands"} at {nameOf(call.node)}
                </small>
              </span>
              {call.saved && <span className="chip passed">saved</span>}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
