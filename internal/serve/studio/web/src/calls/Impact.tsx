import { CircleCheck, GitFork } from "lucide-react";
import { callAddress } from "./place";
import type { ChangeImpact } from "./types";
import { amount, callCount } from "./words";

const mostPartings = 5;

/** How many recent calls would have gone another way after a change. It shows nothing for an agent with no calls. */
export function Impact({ impact }: { impact: ChangeImpact }) {
  const { agent, calls, changed, unjudged, partings } = impact;
  if (calls + unjudged === 0) return null;
  const recent = `${amount(calls)} recent ${calls === 1 ? "call" : "calls"}`;
  return (
    <section className="impact stack tight" aria-label="Recent calls">
      {calls > 0 && (
        <strong className={changed > 0 ? "row warning" : "row passed"}>
          {changed > 0 ? <GitFork /> : <CircleCheck />}
          {changed > 0
            ? `${amount(changed)} of ${recent} would have gone another way`
            : `${recent} would have gone the same way`}
        </strong>
      )}
      <ul>
        {partings.slice(0, mostPartings).map((parting) => (
          <li key={parting.node}>
            <strong>
              {callCount(parting.calls)} at {parting.name || "the start"}
            </strong>
            <span className="lines-3">
              Where {parting.calls > 1 ? "the latest" : "the call"} {parting.call}, the flow now {parting.flow}.
            </span>
            <span className="row wrap">
              {parting.examples.map((call) => (
                <a
                  key={`${call.id} ${call.started}`}
                  className="clip"
                  href={callAddress(agent, call)}
                  target="_blank"
                  rel="noopener opener"
                >
                  {call.id}
                </a>
              ))}
            </span>
          </li>
        ))}
      </ul>
      <small className="muted">
        {partings.length > mostPartings && `The rest part at ${partings.length - mostPartings} other nodes. `}
        {unjudged > 0 &&
          `${callCount(unjudged)} could not be judged, for lack of a record or since the saved flow parts from them already. `}
        A replay asks no model, so it cannot tell what a reworded prompt would do.
      </small>
    </section>
  );
}
