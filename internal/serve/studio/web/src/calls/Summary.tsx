import { markKinds } from "./chart";
import { markIcons } from "./Figures";
import type { Filter } from "./place";
import type { CallList } from "./types";
import { amount, callCount, outcomeOf, share, waitOf } from "./words";

export function Outcome({ name }: { name: string }) {
  const { label, tone } = outcomeOf(name);
  return <span className={`outcome clip ${tone}`}>{label}</span>;
}

export function Stat({ label, children }: { label: string; children: string }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The picked calls in figures, and the key to the marks on the graph. */
export function Summary({ list, onChange }: { list: CallList; onChange: (changed: Filter) => void }) {
  const keys = {
    hangups: "hung up",
    failures: "tool failed",
    loops: "came round again",
    slow: `waited ${list.slowWait / 1000} s or more`,
  };
  return (
    <div className="summary">
      <dl className="stats">
        <Stat label={list.picked < list.all ? `Calls, of ${amount(list.all)}` : "Calls"}>{amount(list.picked)}</Stat>
        <Stat label="Median wait">{waitOf(list.medianWait)}</Stat>
        <Stat label="95th percentile">{waitOf(list.wait95)}</Stat>
      </dl>
      <div className="shares" aria-hidden>
        {list.outcomes.map(({ name, calls }) => (
          <i key={name} className={outcomeOf(name).tone} style={{ flexGrow: calls }} />
        ))}
      </div>
      <div className="row wrap outcomes">
        {list.outcomes.map(({ name, calls }) => (
          <button key={name} type="button" title={callCount(calls)} onClick={() => onChange({ outcome: name })}>
            <Outcome name={name} /> <span className="muted">{share(calls, list.picked)}</span>
          </button>
        ))}
      </div>
      <p className="row wrap legend muted">
        {markKinds
          .filter((kind) => list.figures.some((figure) => figure.kind === kind))
          .map((kind) => {
            const Icon = markIcons[kind];
            return (
              <span key={kind} className={kind}>
                <Icon /> {keys[kind]}
              </span>
            );
          })}
      </p>
      {list.elsewhere > 0 && (
        <small className="muted">{callCount(list.elsewhere)} took an edge that the flow no longer has.</small>
      )}
    </div>
  );
}
