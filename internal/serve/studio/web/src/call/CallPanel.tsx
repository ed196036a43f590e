import { CircleCheck, Phone, PhoneOff, RotateCcw, Save } from "lucide-react";
import { useEffect, useState } from "react";
import { request, route, useAction } from "../api";
import { Pairs, type Row } from "../edit/Pairs";
import { pathOf } from "../graph/highlight";
import type { PanelProps } from "../panel";
import type { Step } from "../types";
import { Alert, Form, IconButton, Options } from "../ui";
import { CallerTurn } from "./CallerTurn";
import { Steps, Variables } from "./Steps";
import { ModelTurn, ToolTurn } from "./Turns";
import type { Call, Input } from "./types";

export function CallPanel({ agent, hasModel, onHighlight }: Omit<PanelProps, "active"> & { hasModel: boolean }) {
  const [model, setModel] = useState(hasModel);
  const [live, setLive] = useState(false);
  const [variables, setVariables] = useState<Row[]>(() => agent.inputs.map((name) => [name, ""]));
  const [call, setCall] = useState<Call>();
  const [words, setWords] = useState("");
  const [saved, setSaved] = useState("");
  const [rewinds, setRewinds] = useState(0); // as a key, it brings the focus back to the caller's words
  const { busy, error, run } = useAction();
  useEffect(() => onHighlight(pathOf(call?.steps ?? [])), [call, onHighlight]);

  /** Shows the call after the request, and then after each thing that the server does by itself. */
  async function follow(url: string, body?: unknown) {
    let next = await request<Call>("POST", url, body);
    setSaved("");
    setWords("");
    for (setCall(next); next.busy; setCall(next))
      next = await request<Call>("POST", route("calls", next.id, "advance"));
  }

  if (!call) {
    const given = Object.fromEntries(variables.filter(([name, value]) => name && value));
    return (
      <Form
        className="scroll stack"
        onSubmit={() => run(() => follow(route("agents", agent.id, "calls"), { model, live, variables: given }))}
      >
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
        <Alert>{error}</Alert>
        <button className="primary large" type="submit" disabled={agent.broken}>
          <Phone /> Start call
        </button>
        {agent.broken && <small className="invalid">The flow has errors, so it can't take a call.</small>}
      </Form>
    );
  }

  const send = (input: Input) => run(() => follow(route("calls", call.id, "inputs"), input));
  const goBack = (step: Step) =>
    run(async () => {
      await follow(route("calls", call.id, "rewind"), { to: step.back });
      setRewinds(rewinds + 1);
      const typed = step.kind === "user" || step.kind === "keypad" ? (step.text ?? "") : "";
      setWords(typed.includes("***") ? "" : typed);
    });
  const save = () =>
    run(async () => setSaved((await request<{ file: string }>("POST", route("calls", call.id, "scenario"))).file));

  return (
    <>
      <header className="bar">
        <span className="muted clip grow">
          {model ? "Model picks" : "You pick"} · {live ? "live" : "mocked"} tools
        </span>
        <button type="button" disabled={saved !== "" || call.busy} onClick={save}>
          <Save /> Save as scenario
        </button>
        {!call.ended && <IconButton icon={PhoneOff} label="Hang up" onClick={() => send({ kind: "hang_up" })} />}
        <IconButton
          icon={RotateCcw}
          label="New call"
          disabled={busy}
          onClick={() => run(async () => setCall(undefined))}
        />
      </header>
      {saved && (
        <p className="bar passed" role="status">
          <CircleCheck />
          <span>
            Saved <code>{saved}</code> with its golden.
          </span>
        </p>
      )}
      {call.version !== agent.version && <p className="bar warning">The flow has changed since this call began.</p>}
      <Steps agent={agent} steps={call.steps} onBack={goBack}>
        {call.busy && busy && <p className="waiting" role="status" aria-label="Waiting" />}
      </Steps>
      <Variables trace={call} />
      <footer className="turn stack tight">
        <Alert>{error}</Alert>
        {call.busy && !busy ? (
          <button type="button" onClick={() => run(() => follow(route("calls", call.id, "advance")))}>
            Go on
          </button>
        ) : call.model ? (
          <ModelTurn key={`${call.model.id} ${call.steps.length}`} agent={agent} question={call.model} onSend={send} />
        ) : call.tool ? (
          <ToolTurn key={call.tool.id} question={call.tool} onSend={send} />
        ) : call.ended ? (
          <button type="button" onClick={() => run(async () => setCall(undefined))}>
            <RotateCcw /> New call
          </button>
        ) : (
          <CallerTurn key={rewinds} question={call.caller} words={words} busy={busy} onWords={setWords} onSend={send} />
        )}
      </footer>
    </>
  );
}
