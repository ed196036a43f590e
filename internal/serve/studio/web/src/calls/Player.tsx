import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Steps, Variables } from "../call/Steps";
import { pathOf } from "../graph/highlight";
import type { PanelProps } from "../panel";
import type { Trace } from "../types";
import { IconButton } from "../ui";

interface PlayerProps extends Omit<PanelProps, "active"> {
  title: string;
  trace: Trace;
  onClose: () => void;
  children?: ReactNode;
}

/** Steps through a call that is over. */
export function Player({ agent, title, trace, onHighlight, onClose, children }: PlayerProps) {
  const total = trace.steps.length;
  const [wanted, setWanted] = useState(Number.POSITIVE_INFINITY);
  const shown = Math.min(wanted, total);
  const steps = trace.steps.slice(0, shown);
  useEffect(() => onHighlight(pathOf(trace.steps.slice(0, shown))), [trace, shown, onHighlight]);
  return (
    <>
      <header className="bar">
        <IconButton icon={ChevronLeft} label="Back to the list" onClick={onClose} />
        <strong className="clip grow">{title}</strong>
      </header>
      {children}
      <Steps agent={agent} steps={steps} />
      <Variables trace={{ ...trace, steps }} />
      <footer className="bar" hidden={total === 0}>
        <IconButton icon={ChevronLeft} label="Previous step" onClick={() => setWanted(Math.max(1, shown - 1))} />
        <input
          className="grow"
          type="range"
          aria-label="Step"
          min={1}
          max={total}
          value={shown}
          onChange={(change) => setWanted(change.target.valueAsNumber)}
        />
        <IconButton icon={ChevronRight} label="Next step" onClick={() => setWanted(shown + 1)} />
        <span className="muted">
          {shown} of {total}
        </span>
      </footer>
    </>
  );
}

/** A failure's text, with the lines of its diff coloured. */
export function Failure({ text }: { text: string }) {
  const tone = (line: string) =>
    /^(\+\+\+|---|@@)/.test(line) ? "muted" : { "+": "added", "-": "removed" }[line.charAt(0)];
  return (
    <pre className="failure">
      {text.split("\n").map((line, index) => (
        <span key={index} className={tone(line)}>
          {line}
        </span>
      ))}
    </pre>
  );
}
