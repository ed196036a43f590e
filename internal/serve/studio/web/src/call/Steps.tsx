import { CornerDownRight, PhoneOff, TriangleAlert, Undo2, Wrench } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { KindIcon } from "../graph/kinds";
import { prettyText } from "../json";
import type { Agent, Step, Trace } from "../types";
import { classes, IconButton } from "../ui";
import { isStandIn, StandIn } from "./StandIn";

interface StepsProps {
  agent: Agent;
  steps: Step[];
  onBack?: (step: Step, to: number) => void;
  children?: ReactNode;
}

/** A call, one step a row, scrolled to the latest. */
export function Steps({ agent, steps, onBack, children }: StepsProps) {
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = log.current;
    if (!element || steps.length === 0) return;
    const observer = new ResizeObserver(() => element.scrollTo({ top: element.scrollHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [steps.length]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div ref={log} className="steps" role="log" aria-label="Steps" tabIndex={0}>
      {steps.map((step, index) => (
        <div key={index} className={`step ${step.kind}`}>
          <Content agent={agent} step={step} />
          {onBack && step.back !== undefined && (
            <IconButton icon={Undo2} label="Go back and answer again" onClick={() => onBack(step, step.back ?? 0)} />
          )}
          {step.ms !== undefined && (step.ms >= 1 || alwaysTimed.includes(step.kind)) && (
            <time>{duration(step.ms)}</time>
          )}
        </div>
      ))}
      {children}
    </div>
  );
}

const alwaysTimed = ["entered", "tool_result", "tool_error"];
const longestOneLine = 44;

function duration(ms: number): string {
  return ms < 1 ? "<1 ms" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function heardOf(text = ""): string {
  if (text.startsWith("[")) return "only part of a line"; // of a stand-in
  return text ? `only “${text}”` : "none of a line";
}

const notes: Record<string, (step: Step) => string> = {
  silence: (step) => `Silence for ${step.text}`,
  interrupted: () => "The caller cut in",
  cut: (step) => `The caller heard ${heardOf(step.text)}`,
  amended: (step) => `The caller's turn became “${step.text}”`,
  rolled_back: (step) => `Rolled back to ${step.node}`,
};

function Content({ agent, step }: { agent: Agent; step: Step }) {
  const node = agent.nodes.find(({ id }) => id === step.node);
  if (node && step.kind === "agent" && step.text && isStandIn(step.text, node.id)) {
    return <StandIn text={step.text} node={node} />;
  }
  switch (step.kind) {
    case "user":
    case "agent":
    case "keypad":
      return (
        <p className="bubble">
          <span className="unseen">{step.kind === "agent" ? "Agent: " : "Caller: "}</span>
          {step.kind === "keypad" ? `Pressed ${step.text}` : step.text}
        </p>
      );
    case "entered":
      return (
        <p className="move">
          {node ? <KindIcon type={node.type} /> : <CornerDownRight />}
          <span>
            <strong>{node?.name ?? step.node}</strong> <span className="muted">{step.why}</span>
          </span>
        </p>
      );
    case "tool_call":
    case "tool_result":
    case "tool_error": {
      const given = step.text ?? "";
      const text = given.length > longestOneLine ? prettyText(given) : given;
      return (
        <details className="tool" open={text.split("\n").length <= 8 && text.length < 400}>
          <summary>
            {step.kind === "tool_call" ? <Wrench /> : <CornerDownRight />}
            <code>{step.name}</code>
            <span className="muted">
              {{ tool_call: "arguments", tool_result: "result", tool_error: "failed" }[step.kind]}
            </span>
          </summary>
          <pre>{text}</pre>
        </details>
      );
    }
    case "set":
    case "unset":
      return (
        <p className="change clip" title={step.text}>
          <code>{step.name}</code> {step.kind === "set" ? `= ${step.text ?? ""}` : "is unset"}
        </p>
      );
    case "problem":
      return (
        <p className="note warning">
          <TriangleAlert /> {step.text}
        </p>
      );
    case "ended":
      return (
        <p className="note">
          <PhoneOff /> Call ended: {step.text?.replaceAll("_", " ")}
        </p>
      );
    default:
      return <p className="note">{notes[step.kind]?.(step) ?? step.kind}</p>;
  }
}

const cramped = matchMedia("(width < 900px)");

/** The variables after the trace's last step; those that the latest turn changed stand out. */
export function Variables({ trace }: { trace: Trace }) {
  const values = new Map(Object.entries(trace.variables));
  const changed = new Set<string>();
  for (const { kind, name = "", text = "" } of trace.steps) {
    if (kind === "user" || kind === "keypad") changed.clear();
    if (kind === "unset") values.delete(name);
    if (kind === "set") {
      values.set(name, text);
      changed.add(name);
    }
  }
  if (values.size === 0) return null;
  const names = [...values.keys()].sort((a, b) => Number(changed.has(b)) - Number(changed.has(a)));
  return (
    <details className="variables" open={!cramped.matches}>
      <summary>
        Variables <span className="muted">{values.size}</span>
      </summary>
      <dl>
        {names.map((name) => (
          <div key={`${name}=${values.get(name)}`} className={classes(changed.has(name) && "changed")}>
            <dt>{name}</dt>
            <dd className="clip" title={values.get(name)}>
              {values.get(name)}
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
