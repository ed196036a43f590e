import { Check, Phone } from "lucide-react";
import { Failure } from "../calls/Player";
import { useNames } from "../names";
import type { Scenario } from "./types";

interface ScenarioFailureProps {
  scenario: Scenario;
  busy: boolean;
  onAccept: () => void;
  onOpenAsCall: () => void;
}

/** Why a scenario fails, and the ways to mend it. */
export function ScenarioFailure({ scenario, busy, onAccept, onOpenAsCall }: ScenarioFailureProps) {
  const { accept, obstacle, failure = "" } = scenario;
  const rerouted = accept !== undefined && accept.edits.length > 0;
  return (
    <div className="test-details stack tight">
      {accept ? (
        <Changes accept={accept} />
      ) : (
        <Failure text={failure.replaceAll(`${scenario.file}:`, "line ").replace(/^(line \d+):\d+: error/gm, "$1")} />
      )}
      {obstacle && (
        <small className="muted">It can't be accepted as it is{!failure.includes(obstacle) && `: ${obstacle}`}.</small>
      )}
      <div className="row wrap">
        {accept && (
          <button type="button" disabled={busy} onClick={onAccept}>
            <Check /> Accept
          </button>
        )}
        {(rerouted || obstacle) && (
          <button type="button" onClick={onOpenAsCall}>
            <Phone /> Take over as a test call
          </button>
        )}
      </div>
    </div>
  );
}

/** What accepting does to a scenario and to its golden. */
export function Changes({ accept }: { accept: NonNullable<Scenario["accept"]> }) {
  const named = useNames([accept.diff]);
  return (
    <>
      {accept.edits.length > 0 && (
        <div>
          <small className="warning">Accepting also changes the scenario:</small>
          <ul className="bullets">
            {accept.edits.map((edit, index) => (
              <li key={index}>{named(edit)}</li>
            ))}
          </ul>
        </div>
      )}
      {accept.diff && <Failure text={accept.diff} />}
    </>
  );
}
