import { ChevronLeft, FlaskConical } from "lucide-react";
import { useMemo, useState } from "react";
import { request, route, useAction } from "../api";
import { Steps } from "../call/Steps";
import { textOf } from "../json";
import type { PanelProps } from "../panel";
import { Alert, IconButton } from "../ui";
import { Failure, Player } from "./Player";
import { type Place, queryOf } from "./place";
import { Outcome } from "./Summary";
import type { Analysis, PastCall } from "./types";
import { usePolled } from "./usePolled";
import { lengthOf, waitOf } from "./words";

const pollInterval = 1000;

interface OpenCallProps extends PanelProps {
  call: NonNullable<Place["call"]>;
  onClose: () => void;
}

interface Saved {
  file: string;
  note?: string;
  difference: string;
}

/** One real call, on the flow that it ran. A live one is followed. */
export function OpenCall({ agent, active, call: { id, started }, onHighlight, onClose }: OpenCallProps) {
  const urlOf = (...more: string[]) => route("agents", agent.id, "history", id, ...more) + queryOf({ started });
  const { data: call, error } = usePolled<PastCall>(active ? agent.version : undefined, urlOf, ({ final }) =>
    final ? undefined : pollInterval,
  );
  const saving = useAction();
  const [saved, setSaved] = useState<Saved>();
  // Each answer has a new copy, which would be laid out again.
  const ranAs = JSON.stringify(call?.ran);
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  const ran = useMemo(() => call?.ran, [ranAs]);

  if (!call) {
    return (
      <>
        <header className="bar">
          <IconButton icon={ChevronLeft} label="Back to the list" onClick={onClose} />
          <strong className="clip grow">{id}</strong>
        </header>
        <div className="scroll">{error ? <Alert>{error}</Alert> : <p className="muted">Reading the call…</p>}</div>
      </>
    );
  }
  const save = () => saving.run(async () => setSaved(await request<Saved>("POST", urlOf("scenario"))));
  return (
    <Player
      agent={agent}
      title={call.caller ?? call.id}
      trace={call}
      version={ran}
      onHighlight={onHighlight}
      onClose={onClose}
      actions={
        <button type="button" disabled={saving.busy || Boolean(saved) || call.steps.length === 0} onClick={save}>
          <FlaskConical /> Save as scenario
        </button>
      }
    >
      <div className="call-facts stack tight">
        <p className="row wrap muted">
          <Outcome name={call.outcome} />
          <span>{new Date(call.started).toLocaleString()}</span>
          {call.length >= 0 && <span>lasted {lengthOf(call.length)}</span>}
          {call.wait >= 0 && <span>longest wait {waitOf(call.wait)}</span>}
          {call.origin === "retell" && <span className="chip">Retell's log</span>}
          {call.caller && <code className="clip">{call.id}</code>}
        </p>
        {call.analysis && <Verdicts analysis={call.analysis} />}
        {call.note && <p className="warning">{call.note}</p>}
        {call.said && (
          <details>
            <summary>All that was said</summary>
            <Steps agent={agent} steps={call.said} />
          </details>
        )}
        <Alert>{saving.error}</Alert>
        {saved && (
          <p className="passed" role="status">
            Saved as <code>{saved.file}</code>, with the caller's words. {saved.note}
            {saved.difference && " It differs from the call in this:"}
          </p>
        )}
        {saved?.difference && <Failure text={saved.difference} />}
      </div>
    </Player>
  );
}

function Verdicts({ analysis }: { analysis: Analysis }) {
  const { call_summary: summary, call_successful: successful, user_sentiment: sentiment } = analysis;
  const fields = Object.entries(analysis.custom_analysis_data ?? {});
  if (!summary && successful === undefined && !sentiment && fields.length === 0) return null;
  return (
    <section className="analysis stack tight" aria-label="Analysis">
      {summary && <p>{summary}</p>}
      <p className="row wrap">
        {successful !== undefined && (
          <span className={successful ? "chip passed" : "chip error"}>
            {successful ? "Successful" : "Unsuccessful"}
          </span>
        )}
        {sentiment && <span className={sentiment === "Negative" ? "chip warning" : "chip"}>{sentiment} sentiment</span>}
        {fields.map(([name, value]) => (
          <span key={name} className="chip">
            <span className="muted">{name}</span> {textOf(value)}
          </span>
        ))}
      </p>
    </section>
  );
}
