import { Sparkles } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { route } from "../api";
import type { Agent, Coverage } from "../types";
import { Alert, count } from "../ui";
import { Progress } from "./parts";
import type { Generation } from "./types";
import { useJob } from "./useJob";

interface CoverageBoxProps {
  agent: Agent;
  coverage: Coverage;
  scenarios: number;
  failed: number;
  hasModel: boolean;
  revision?: string;
  onGenerated: () => void;
}

/** What the scenarios cover, and the way to cover the rest. */
export function CoverageBox({ agent, coverage, scenarios, failed, hasModel, revision, onGenerated }: CoverageBoxProps) {
  const url = route("agents", agent.id, "generation");
  const { job, error, busy, start, stop } = useJob<Generation>(url, url, revision);
  const [words, setWords] = useState(false);
  // How a run ended is shown only to the page that began it, or saw it under way.
  const [watched, setWatched] = useState(false);
  if (job?.running && !watched) setWatched(true);
  const finished = watched && !busy;
  const tell = useEffectEvent(onGenerated);
  const [told, setTold] = useState(false);
  useEffect(() => {
    if (!finished || told) return;
    setTold(true);
    tell();
  }, [finished, told]);

  function generate() {
    void start({ words });
    setWatched(true);
    setTold(false);
  }

  if (agent.broken) return <p className="alert">The flow has errors, so no scenario can pass.</p>;
  const covered = coverage.covered.length;
  const edges = covered + coverage.missing.length;
  const { unreachable, missingFailures } = coverage;
  const uncounted = [
    unreachable.nodes > 0 && count(unreachable.nodes, "node"),
    unreachable.edges > 0 && count(unreachable.edges, "edge"),
  ].filter(Boolean);
  const lacking = scenarios === 0 || covered < edges || missingFailures > 0;
  return (
    <div className="box stack tight">
      <strong>
        {covered} of {count(edges, "edge")} covered
      </strong>
      <progress aria-label="Coverage" value={covered} max={edges || 1} />
      {scenarios === 0 ? (
        <span className="muted">There is no scenario yet. Save a test call, or generate a set.</span>
      ) : (
        <span className="row wrap muted">
          <span className="row">
            <i className="key lit" /> taken by a passing scenario
          </span>
          <span className="row">
            <i className="key missing" /> taken by none
          </span>
        </span>
      )}
      {scenarios > 0 && missingFailures > 0 && (
        <span className="muted">Not covered either: {count(missingFailures, "tool failure")}.</span>
      )}
      {uncounted.length > 0 && (
        <span className="muted">Proved unreachable, and not counted: {uncounted.join(" and ")}.</span>
      )}
      {coverage.over_budget && (
        <span className="muted">The search ran out of budget. What it left undecided counts as not covered.</span>
      )}
      {job?.running && <Progress job={job} onStop={stop} />}
      {lacking && !job?.running && (
        <div className="row wrap">
          <button type="button" disabled={busy} onClick={generate}>
            <Sparkles /> Generate the missing ones
          </button>
          {hasModel && (
            <label className="row">
              <input type="checkbox" checked={words} onChange={(change) => setWords(change.target.checked)} />
              Let the model write the caller's words
            </label>
          )}
        </div>
      )}
      {lacking && failed > 0 && (
        <small className="muted">A failing scenario covers nothing, so accept or mend those first.</small>
      )}
      {watched && <Alert>{error}</Alert>}
      {finished && job && !error && <Generated job={job} />}
    </div>
  );
}

function Generated({ job: { result } }: { job: Generation }) {
  if (!result) return <span className="muted">Stopped.</span>;
  return (
    <>
      <span className="passed" role="status">
        Wrote {count(result.written.length, "scenario")}. A golden shows what the flow does today, so read each once.
      </span>
      {result.unworded > 0 && (
        <span className="warning">The model gave no words for {count(result.unworded, "line")}.</span>
      )}
      {result.undecided.length > 0 && (
        <details>
          <summary>No call was found for {result.undecided.length}</summary>
          <ul className="bullets">
            {result.undecided.map((miss, index) => (
              <li key={index}>
                <code>{miss.node}</code>, {miss.what}: {miss.reason}
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}
