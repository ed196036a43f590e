import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Steps, Variables } from "../call/Steps";
import { type Drawing, pathOf } from "../graph/highlight";
import { useNames } from "../names";
import type { PanelProps } from "../panel";
import type { Trace } from "../types";
import { IconButton } from "../ui";

interface PlayerProps extends Omit<PanelProps, "active"> {
  title: string;
  trace: Trace;
  /** The flow that the steps are on, if that is not the agent's as it is now. */
  version?: Drawing;
  /** Stands beside the title. */
  actions?: ReactNode;
  onClose: () => void;
  children?: ReactNode;
}

/** Where an arrow key has a meaning of its own. */
const takesArrows = 'input, textarea, select, [role="tablist"], [contenteditable], dialog';

/** Steps through a call. At the last step it follows one that goes on. */
export function Player({ agent, title, trace, version, actions, onHighlight, onClose, children }: PlayerProps) {
  const total = trace.steps.length;
  const [wanted, setWanted] = useState(Number.POSITIVE_INFINITY);
  const shown = Math.min(wanted, total);
  const steps = trace.steps.slice(0, shown);
  const goTo = (step: number) => setWanted(step >= total ? Number.POSITIVE_INFINITY : Math.max(1, step));
  useEffect(
    () => onHighlight({ ...pathOf(trace.steps.slice(0, shown)), version }),
    [trace, version, shown, onHighlight],
  );

  const slider = useRef<HTMLInputElement>(null);
  const onKey = useEffectEvent((key: KeyboardEvent) => {
    const step = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 1, End: total }[key.key];
    const modified = key.altKey || key.ctrlKey || key.metaKey || key.shiftKey;
    if (
      step === undefined ||
      modified ||
      !slider.current?.checkVisibility() ||
      (key.target as Element).closest(takesArrows)
    )
      return;
    key.preventDefault();
    key.stopPropagation(); // the graph would move a node
    goTo(step);
  });
  // The row that opened the call is gone, and the focus with it, so the keys are heard on the whole page.
  useEffect(() => {
    const listener = (key: KeyboardEvent) => onKey(key);
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, []);
  return (
    <>
      <header className="bar">
        <IconButton icon={ChevronLeft} label="Back to the list" onClick={onClose} />
        <strong className="clip grow">{title}</strong>
        {actions}
      </header>
      {children}
      <Steps agent={{ ...agent, ...version }} steps={steps} />
      <Variables trace={{ ...trace, steps }} />
      <footer className="bar" hidden={total === 0}>
        <IconButton icon={ChevronLeft} label="Previous step" onClick={() => goTo(shown - 1)} />
        <input
          ref={slider}
          className="grow"
          type="range"
          aria-label="Step"
          min={1}
          max={total}
          value={shown}
          onChange={(change) => goTo(change.target.valueAsNumber)}
        />
        <IconButton icon={ChevronRight} label="Next step" onClick={() => goTo(shown + 1)} />
        <span className="muted">
          {shown} of {total}
        </span>
      </footer>
    </>
  );
}

/** A failure's text, with nodes by name and the lines of its diff coloured. */
export function Failure({ text }: { text: string }) {
  const named = useNames([text]);
  const tone = (line: string) =>
    /^(\+\+\+|---|@@)/.test(line) ? "muted" : { "+": "added", "-": "removed" }[line.charAt(0)];
  return (
    <pre className="failure">
      {text.split("\n").map((line, index) => (
        <span key={index} className={tone(line)} title={named(line) === line ? undefined : line}>
          {named(line)}
        </span>
      ))}
    </pre>
  );
}
