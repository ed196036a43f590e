import { CircleCheck, CircleX, RefreshCw } from "lucide-react";
import { useEffect, useState } from "react";
import { route, useLoaded } from "../api";
import { Failure, Player } from "../calls/Player";
import { coverageOf, unlit } from "../graph/highlight";
import type { PanelProps } from "../panel";
import type { Coverage, Trace } from "../types";
import { Alert, IconButton } from "../ui";

interface Scenario extends Trace {
  file: string;
  passed: boolean;
  failure?: string;
}

const titleOf = (scenario: Scenario) => scenario.file.replace(/^.*\/|\.scenario\.\w+$/g, "");
const howMany = (count: number, thing: string) => `${count} ${thing}${count === 1 ? "" : "s"}`;

export function Scenarios({ agent, active, onHighlight }: PanelProps) {
  const [runs, setRuns] = useState(0);
  const [file, setFile] = useState<string>();
  const { data, error } = useLoaded<{ scenarios: Scenario[]; coverage: Coverage }>(
    active ? route("agents", agent.id, "scenarios") : undefined,
    `${agent.version} ${runs}`,
  );
  const open = data?.scenarios.find((scenario) => scenario.file === file);
  useEffect(() => {
    if (open) return;
    const steps = data?.scenarios.filter((scenario) => scenario.passed).flatMap((scenario) => scenario.steps) ?? [];
    onHighlight(data?.scenarios.length ? coverageOf(data.coverage, steps) : unlit);
  }, [data, open, onHighlight]);

  if (open) {
    return (
      <Player
        agent={agent}
        title={titleOf(open)}
        trace={open}
        onHighlight={onHighlight}
        onClose={() => setFile(undefined)}
      >
        {open.failure && <Failure text={open.failure} />}
      </Player>
    );
  }
  if (!data) return <div className="scroll">{error ? <Alert>{error}</Alert> : <p className="muted">Running…</p>}</div>;

  const failed = data.scenarios.filter((scenario) => !scenario.passed);
  const covered = data.coverage.covered.length;
  const edges = covered + data.coverage.missing.length;
  const { unreachable, over_budget: overBudget } = data.coverage;
  return (
    <>
      <header className="bar">
        <span className="chip passed">{data.scenarios.length - failed.length} passed</span>
        <span className={failed.length > 0 ? "chip error" : "chip"}>{failed.length} failed</span>
        <span className="grow" />
        <IconButton icon={RefreshCw} label="Run again" onClick={() => setRuns(runs + 1)} />
      </header>
      <div className="scroll stack">
        {data.scenarios.length === 0 ? (
          <p className="muted">
            This agent has no scenario yet. Hold a test call and save it, or let <code>callflow gen</code> write a set
            that covers the flow.
          </p>
        ) : (
          <div className="box stack tight">
            <strong>
              {covered} of {edges} edges covered
            </strong>
            <progress aria-label="Coverage" value={covered} max={edges} />
            <span className="row muted">
              <i className="key lit" /> taken by a passing scenario <i className="key missing" /> taken by none
            </span>
            {unreachable.nodes + unreachable.edges > 0 && (
              <span className="muted">
                Proved unreachable, and not counted: {howMany(unreachable.nodes, "node")} and{" "}
                {howMany(unreachable.edges, "edge")}.
              </span>
            )}
            {overBudget && (
              <span className="muted">The search ran out of budget. What it left undecided counts as not covered.</span>
            )}
          </div>
        )}
        <ul className="list">
          {[...failed, ...data.scenarios.filter((scenario) => scenario.passed)].map((scenario) => (
            <li key={scenario.file}>
              <button type="button" title={scenario.file} onClick={() => setFile(scenario.file)}>
                {scenario.passed ? <CircleCheck className="passed" /> : <CircleX className="error" />}
                <span className="clip grow">{titleOf(scenario)}</span>
                <span className="muted">{scenario.passed ? "pass" : "fail"}</span>
              </button>
              {scenario.failure && <Failure text={scenario.failure} />}
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
