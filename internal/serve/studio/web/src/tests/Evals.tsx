import { Play, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { route } from "../api";
import { Failure } from "../calls/Player";
import { amount } from "../calls/words";
import { unlit } from "../graph/highlight";
import { Alert, count, IconButton } from "../ui";
import { NewEval } from "./NewEval";
import { OpenRun } from "./OpenRun";
import { Progress, StatusIcon, titleOf } from "./parts";
import type { Eval, EvalList, ListProps } from "./types";
import { useJob } from "./useJob";

const runCounts = [1, 3, 5, 10, 20];

export function Evals({ agent, hasModel, revision, chooser, onHighlight }: ListProps) {
  const url = route("agents", agent.id, "evals");
  const { job, error, busy, start, stop, refresh } = useJob<EvalList>(url, `${url}/runs`, revision);
  const [runs, setRuns] = useState(0);
  const [open, setOpen] = useState<{ file: string; run: number }>();
  const [creating, setCreating] = useState(false);
  useEffect(() => {
    if (!open) onHighlight(unlit);
  }, [open, onHighlight]);

  if (open) return <OpenRun agent={agent} {...open} onHighlight={onHighlight} onClose={() => setOpen(undefined)} />;

  const evals = job?.evals ?? [];
  const canRun = hasModel && !busy && !agent.broken;
  return (
    <>
      <header className="bar">
        {chooser}
        <span className="grow" />
        <button type="button" disabled={!job || job.running || agent.broken} onClick={() => setCreating(true)}>
          <Plus /> New eval
        </button>
      </header>
      {creating && (
        <NewEval
          agent={agent}
          scenarios={job?.scenarios ?? []}
          onCreated={refresh}
          onClose={() => setCreating(false)}
        />
      )}
      <div className="scroll stack tests">
        {!hasModel && (
          <p className="box warning">
            This server has no model, so it can't run evals. Start it with <code>--model NAME</code>.
          </p>
        )}
        {job && evals.length === 0 && (
          <p className="muted">
            This agent has no eval yet. In an eval the flow runs on the model, which also plays a caller that you
            describe, and judges the call. Tools are mocked.
          </p>
        )}
        {job?.running && <Progress job={job} onStop={stop} />}
        {hasModel && evals.length > 0 && !job?.running && (
          <div className="row">
            <button type="button" className="primary" disabled={!canRun} onClick={() => start({ runs })}>
              <Play /> Run all
            </button>
            <select aria-label="Runs" value={runs} onChange={(change) => setRuns(Number(change.target.value))}>
              <option value={0}>as often as each says</option>
              {runCounts.map((times) => (
                <option key={times} value={times}>
                  {count(times, "time")} each
                </option>
              ))}
            </select>
            {job?.stopped && <span className="muted">Stopped.</span>}
          </div>
        )}
        <Alert>{error}</Alert>
        <ul className="test-list">
          {evals.map((each) => (
            <li key={each.file}>
              <div className="test-title" title={each.file}>
                <StatusIcon status={each.fault ? "error" : each.result?.status} />
                <span className="grow">
                  <span className="clip">{titleOf(each.file)}</span>
                  <small className="muted lines-2">{each.description || each.caller}</small>
                </span>
                <IconButton
                  icon={Play}
                  label={`Run ${titleOf(each.file)}`}
                  disabled={!canRun || Boolean(each.fault)}
                  onClick={() => start({ file: each.file, runs })}
                />
              </div>
              <div className="test-details stack tight">
                {each.fault && <Failure text={each.fault} />}
                {each.warnings.map((warning) => (
                  <small key={warning} className="warning">
                    {warning}
                  </small>
                ))}
                {each.result && (
                  <Result
                    result={each.result}
                    outdated={each.result.version !== agent.version}
                    onOpen={(run) => setOpen({ file: each.file, run })}
                  />
                )}
              </div>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}

interface ResultProps {
  result: NonNullable<Eval["result"]>;
  outdated: boolean;
  onOpen: (run: number) => void;
}

function Result({ result, outdated, onOpen }: ResultProps) {
  const passed = result.runs.filter((run) => run.status === "passed").length;
  const [low, high] = result.interval;
  return (
    <>
      <div>
        <strong>
          {passed} of {count(result.runs.length, "run")} passed
        </strong>
        {result.minPass < 100 && `, and ${result.minPass}% must`}
        <small className="muted">
          95% interval {Math.floor(100 * low)}% to {Math.ceil(100 * high)}% · {amount(result.tokens)} tokens
        </small>
        {outdated && <small className="warning">The flow has changed since.</small>}
      </div>
      <div className="runs">
        {result.runs.map(({ number, status }) => (
          <button key={number} type="button" aria-label={`Run ${number}: ${status}`} onClick={() => onOpen(number)}>
            <StatusIcon status={status} /> {number}
          </button>
        ))}
      </div>
      {result.findings.length > 0 && (
        <ul className="bullets">
          {result.findings.map((finding, index) => (
            <li key={index}>{finding}</li>
          ))}
        </ul>
      )}
    </>
  );
}
