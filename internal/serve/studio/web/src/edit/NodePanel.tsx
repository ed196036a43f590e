import { CircleCheck, Flag, Trash2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api";
import { typeOf } from "../catalog";
import { KindIcon } from "../graph/kinds";
import { at, fieldsOf, same } from "../json";
import type { Selection } from "../panel";
import type { Agent, Edit, FlowNode, Problem } from "../types";
import { Alert, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { Findings } from "./Findings";
import { formOf, localId, scopeOf, siblingsOf, startKey, unlinked } from "./forms";
import { NodeDrafts, useFollowRenames } from "./NodeDrafts";
import { NodeForm } from "./NodeForm";
import { Remove } from "./SaveForm";
import { Prompt } from "./Settings";

interface NodePanelProps {
  agent: Agent;
  id?: string;
  save: Save;
  onSelect: (selection: Selection) => void;
  onSource: (line: number) => void;
}

export function NodePanel({ agent, id, save, onSelect, onSource }: NodePanelProps) {
  const [removing, setRemoving] = useState(false);
  const { error, run } = useAction();
  useFollowRenames(agent, id, onSelect);
  const node = agent.nodes.find((other) => other.id === id);
  const inSource = ({ file, line }: Problem) => (file === agent.file ? () => onSource(line) : undefined);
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
  // With no start given, the first node is the start, but only for as long as it stays first.
  const start = [...scopeOf(node), startKey(formOf(agent))];
  const markedAsStart = at(agent.source, start) === localId(node);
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
          disabled={!path || wholeAgent || markedAsStart}
          onClick={() => run(() => save([{ path: start, value: localId(node) }]))}
        />
        <IconButton
          icon={Trash2}
          label={node.start ? "The start node can't be removed" : "Remove node"}
          disabled={!movable}
          onClick={() => setRemoving(true)}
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
      {removing && (
        <Remove
          name={node.name}
          note="The node is taken out of the file, with every edge that leads to it."
          save={save}
          edits={() => removal(agent, node)}
          onClose={() => setRemoving(false)}
        />
      )}
    </>
  );
}

function removal(agent: Agent, node: FlowNode): Edit[] {
  const unlinks = siblingsOf(agent, node).flatMap(({ id, path }) => {
    const source = fieldsOf(path && at(agent.source, path));
    const value = unlinked(source, localId(node), formOf(agent));
    return path && id !== node.id && value !== source ? [{ path, value }] : [];
  });
  return [...unlinks, { path: node.path ?? [] }];
}
