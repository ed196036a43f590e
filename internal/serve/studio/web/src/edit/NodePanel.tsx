import { CircleCheck, Flag, Trash2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api";
import { isMarkedAsStart, startingAt } from "../author/changes";
import { Removal } from "../author/Removal";
import { typeOf } from "../catalog";
import { KindIcon } from "../graph/kinds";
import { same } from "../json";
import type { Selection } from "../panel";
import type { Agent, Problem } from "../types";
import { Alert, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { Findings } from "./Findings";
import { NodeDrafts, useFollowRenames } from "./NodeDrafts";
import { NodeForm } from "./NodeForm";
import { Prompt } from "./Settings";
import type { Place } from "./SourceEditor";

interface NodePanelProps {
  agent: Agent;
  id?: string;
  save: Save;
  onSelect: (selection: Selection) => void;
  onSource: (place: Place) => void;
}

export function NodePanel({ agent, id, save, onSelect, onSource }: NodePanelProps) {
  const [removing, setRemoving] = useState<string>();
  const { error, run } = useAction();
  useFollowRenames(agent, id, onSelect);
  const node = agent.nodes.find((other) => other.id === id);
  if (removing && !node) setRemoving(undefined);
  const inSource = ({ file, line, column }: Problem) =>
    file === agent.file ? () => onSource({ line, column }) : undefined;
  const unreadable = agent.unreadable && (
    <p className="notice" role="status">
      The file can't be read now, so nothing can be saved here. Your edits are kept.
    </p>
  );
  if (!node) {
    const opener = (problem: Problem) =>
      agent.nodes.some((other) => other.id === problem.node)
        ? () => onSelect({ id: problem.node, reveal: true })
        : inSource(problem);
    return (
      <div className="scroll stack">
        {unreadable || <p className="muted">Pick a node in the graph to read or edit it.</p>}
        <NodeDrafts agent={agent} save={save} onSelect={onSelect} />
        <h2>Findings</h2>
        <Findings agent={agent} problems={agent.problems} opener={opener} named />
        {agent.problems.length === 0 && (
          <p className="row passed">
            <CircleCheck /> The check finds nothing wrong.
          </p>
        )}
      </div>
    );
  }

  const { path } = node;
  const wholeAgent = same(path, agent.engine); // a single-prompt agent
  const movable = path && !wholeAgent && !node.start;
  const problems = agent.problems.filter((problem) => agent.unreadable || problem.node === node.id);
  return (
    <>
      <header className="bar">
        <KindIcon type={node.type} />
        <span className="grow">
          <strong className="clip">{node.name}</strong>
          <small className="muted clip">
            {typeOf(node.type).look.label}
            {node.name !== node.id && ` · ${node.id}`}
          </small>
        </span>
        <IconButton
          icon={Flag}
          label="Start the flow here"
          disabled={!path || wholeAgent || isMarkedAsStart(agent, node)}
          onClick={() => run(() => save(startingAt(agent, node)))}
        />
        <IconButton
          icon={Trash2}
          label={node.start ? "The start node can't be removed" : "Remove node"}
          disabled={!movable}
          onClick={() => setRemoving(node.id)}
        />
      </header>
      <div key={node.id} className="scroll stack">
        <Alert>{error}</Alert>
        {unreadable}
        <Findings agent={agent} problems={problems} opener={inSource} />
        {!path ? (
          <>
            <p className="muted">This node is in a shared component's own file, which the studio does not edit.</p>
            <pre>{node.summary}</pre>
          </>
        ) : wholeAgent ? (
          <Prompt agent={agent} save={save} />
        ) : (
          <NodeForm agent={agent} node={node} path={path} save={save} />
        )}
      </div>
      {removing === node.id && <Removal agent={agent} node={node} save={save} onClose={() => setRemoving(undefined)} />}
    </>
  );
}
