import { CircleCheck, PhoneOff, Play, RotateCcw, Save } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useEffect, useState } from "react";
import { Failure } from "../calls/Player";
import { pathOf } from "../graph/highlight";
import type { PanelProps } from "../panel";
import type { Agent, Step } from "../types";
import { Alert, IconButton } from "../ui";
import { CallerTurn } from "./CallerTurn";
import { CallSetup } from "./CallSetup";
import { ModelTurn } from "./ModelTurn";
import { SaveCall } from "./SaveCall";
import { Steps, Variables } from "./Steps";
import { ToolTurn } from "./ToolTurn";
import { suggest } from "./typed";
import type { Call } from "./types";
import type { TestCall } from "./useTestCall";

interface CallPanelProps extends Omit<PanelProps, "active"> {
  hasModel: boolean;
  testCall: TestCall;
}

export function CallPanel({ agent, hasModel, testCall, onHighlight }: CallPanelProps) {
  const { call } = testCall;
  useEffect(() => onHighlight(pathOf(call?.steps ?? [])), [call, onHighlight]);
  return (
    <div className="test-call" onClickCapture={dropSecondClick} onKeyDownCapture={dropHeldKey}>
      <CallSetup agent={agent} hasModel={hasModel} testCall={testCall} />
      {call && <HeldCall key={call.id} agent={agent} call={call} testCall={testCall} />}
    </div>
  );
}

// The next question appears where the last one was, so a double click or a held key would answer it too.
function dropSecondClick(click: MouseEvent) {
  if (click.detail < 2 || !(click.target as Element).closest("button")) return;
  click.preventDefault();
  click.stopPropagation();
}

function dropHeldKey(key: KeyboardEvent) {
  if (key.repeat && key.key === "Enter" && !(key.target instanceof HTMLTextAreaElement)) key.preventDefault();
}

interface HeldCallProps {
  agent: Agent;
  call: Call;
  testCall: TestCall;
}

/** Names the question at a turn, for what is typed into it. Another route puts another question there. */
function questionAt(call: Call, turn: number, steps: Step[]): string {
  return `${call.id} ${turn} ${steps.findLast((step) => step.kind === "entered")?.node}`;
}

function HeldCall({ agent, call, testCall }: HeldCallProps) {
  const [saving, setSaving] = useState(false);
  const [differs, setDiffers] = useState("");
  const { doing } = testCall;

  function goBack(step: Step, to: number) {
    const question = questionAt(call, to, call.steps.slice(0, call.steps.indexOf(step)));
    if (step.kind === "user" && step.text && !step.text.includes("***")) suggest(question, step.text);
    void testCall.goBack(to);
  }

  return (
    <>
      <header className="bar">
        <span className="muted clip grow">
          {call.byModel ? "Model picks" : "You pick"} · {call.live ? "live" : "mocked"} tools
        </span>
        <button type="button" disabled={Boolean(call.saved || doing)} onClick={() => setSaving(true)}>
          <Save /> Save as scenario
        </button>
        {(!call.ended || call.busy) && (
          <IconButton icon={PhoneOff} label="Hang up" disabled={doing === "hanging up"} onClick={testCall.hangUp} />
        )}
        <IconButton icon={RotateCcw} label="New call" onClick={testCall.leave} />
      </header>
      {saving && (
        <SaveCall
          call={call}
          onClose={() => setSaving(false)}
          onSaved={(lines) => {
            setDiffers(lines);
            void testCall.open(call.id);
          }}
        />
      )}
      {call.saved && (
        <p className="bar passed" role="status">
          <CircleCheck />
          <span>
            Saved <code>{call.saved}</code> with its golden.
          </span>
        </p>
      )}
      {call.saved && differs && (
        <div className="test-facts stack tight">
          <small className="warning">
            The golden differs from the call in these lines: a scenario has stand-ins for secrets, and reaches no
            server.
          </small>
          <Failure text={differs} />
        </div>
      )}
      {call.version !== agent.version && <p className="bar warning">The flow has changed since this call began.</p>}
      <Steps agent={agent} steps={call.steps} onBack={goBack}>
        {call.busy && doing && <p className="waiting" role="status" aria-label="Waiting" />}
        {call.busy && call.live && doing === "hanging up" && (
          <p className="note">Hanging up. A tool that has begun is left to finish.</p>
        )}
      </Steps>
      <Variables trace={call} />
      <footer className="turn stack tight">
        <Alert>{testCall.error}</Alert>
        <Turn agent={agent} call={call} testCall={testCall} />
      </footer>
    </>
  );
}

/** Asks for whatever the call needs next. */
function Turn({ agent, call, testCall }: HeldCallProps) {
  const slot = questionAt(call, call.turn, call.steps);
  const { send, doing } = testCall;
  if (call.busy && !doing) {
    return (
      <button type="button" onClick={testCall.goOn}>
        <Play /> Go on
      </button>
    );
  }
  if (call.model) return <ModelTurn key={slot} slot={slot} agent={agent} question={call.model} onSend={send} />;
  if (call.tool) return <ToolTurn key={slot} slot={slot} question={call.tool} onSend={send} />;
  if (!call.ended) return <CallerTurn slot={slot} question={call.caller} busy={Boolean(doing)} onSend={send} />;
  return (
    <button type="button" onClick={testCall.leave}>
      <RotateCcw /> New call
    </button>
  );
}
