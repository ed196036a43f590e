import { CircleX, TriangleAlert } from "lucide-react";
import type { Agent, Problem } from "../types";

interface FindingsProps {
  agent: Agent;
  problems: Problem[];
  /** It is the list of the whole flow, so each finding says which node it is about. */
  named?: boolean;
  /** Returns what a click on a finding does, if anything. */
  opener: (problem: Problem) => (() => void) | undefined;
}

export function Findings({ agent, problems, named, opener }: FindingsProps) {
  const errorsFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <ul className="list findings-list" hidden={problems.length === 0}>
      {errorsFirst.map((problem, index) => {
        const node = named && agent.nodes.find(({ id }) => id === problem.node);
        const open = opener(problem);
        const content = (
          <>
            {problem.severity === "error" ? <CircleX className="error" /> : <TriangleAlert className="warning" />}
            <span className="grow">
              {problem.message}
              <small className="muted clip">
                {node && `${node.name} · `}
                {problem.file}:{problem.line}
              </small>
            </span>
          </>
        );
        return (
          <li key={index}>
            {open ? (
              <button type="button" onClick={open}>
                {content}
              </button>
            ) : (
              <div>{content}</div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
