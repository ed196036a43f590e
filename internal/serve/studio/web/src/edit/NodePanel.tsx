import { CircleCheck, CircleX, Flag, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api";
import { isKnown, nodeTypes, typeOf } from "../catalog";
import { KindIcon } from "../graph/kinds";
import { at, type Fields, fieldsOf, isFields, type Path, same, textOf } from "../json";
import type { Selection } from "../panel";
import type { Agent, Edit, FlowNode, Problem } from "../types";
import { Alert, Field, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { Edges } from "./Edges";
import { Functions } from "./Functions";
import { Remove, replace, SaveForm, Text } from "./fields";
import { formOf, localId, scopeOf, startKey, unlinked } from "./forms";
import { NodeFields } from "./NodeFields";
import { Prompt } from "./Settings";

interface NodePanelProps {
  agent: Agent;
  id?: string;
  save: Save;
  onSelect: (selection: Selection) => void;
}

interface Draft {
  base: Fields;
  value: Fields;
}

export function NodePanel({ agent, id, save, onSelect }: NodePanelProps) {
  // Unsaved edits wait here while another node is looked at.
  const [drafts, setDrafts] = useState(new Map<string, Draft>());
  const [removing, setRemoving] = useState(false);
  const { error, run } = useAction();
  const node = agent.nodes.find((other) => other.id === id);
  if (!node) {
    return (
      <div className="scroll stack">
        <p className="muted">Pick a node in the graph to read or edit it.</p>
        <h2>Findings</h2>
        <Findings agent={agent} problems={agent.problems} onSelect={onSelect} />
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
  const setDraft = (draft?: Draft) =>
    setDrafts((old) => new Map([...old].filter(([key]) => key !== node.id).concat(draft ? [[node.id, draft]] : [])));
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
          disabled={!movable}
          onClick={() => run(() => save([{ path: [...scopeOf(node), startKey(formOf(agent))], value: localId(node) }]))}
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
        <Findings agent={agent} problems={agent.problems.filter((problem) => problem.node === node.id)} />
        {!path ? (
          <>
            <p className="muted">This node is in a shared component's own file, which the studio does not edit.</p>
            <pre>{node.summary}</pre>
          </>
        ) : wholeAgent ? (
          <Prompt agent={agent} save={save} />
        ) : (
          <NodeForm agent={agent} node={node} path={path} save={save} draft={drafts.get(node.id)} onDraft={setDraft} />
        )}
      </div>
      {removing && (
        <Remove
          name={node.name}
          note="The node is taken out of the file, with every edge that leads to it."
          save={save}
          edits={() => removal(agent, node)}
          onClose={(removed) => {
            setRemoving(false);
            if (removed) setDraft(undefined);
          }}
        />
      )}
    </>
  );
}

const siblingsOf = (agent: Agent, node: FlowNode) => agent.nodes.filter((other) => other.parent === node.parent);

function removal(agent: Agent, node: FlowNode): Edit[] {
  const unlinks = siblingsOf(agent, node).flatMap(({ id, path }) => {
    const source = fieldsOf(path && at(agent.source, path));
    const value = unlinked(source, localId(node), formOf(agent));
    return path && id !== node.id && value !== source ? [{ path, value }] : [];
  });
  return [...unlinks, { path: node.path ?? [] }];
}

interface NodeFormProps {
  agent: Agent;
  node: FlowNode;
  path: Path;
  save: Save;
  draft?: Draft;
  onDraft: (draft?: Draft) => void;
}

function NodeForm({ agent, node, path, save, draft, onDraft }: NodeFormProps) {
  const [cancels, setCancels] = useState(0);
  const source = fieldsOf(at(agent.source, path));
  const base = draft?.base ?? source;
  const value = draft?.value ?? source;
  const editing = { value, onChange: (next: Fields) => onDraft({ base, value: next }) };
  const form = formOf(agent);
  return (
    <>
      <SaveForm
        key={`${cancels} ${JSON.stringify(base)}`}
        label="Node"
        save={save}
        idle={!draft}
        edits={() => [replace(agent, path, base, value)]}
        onSaved={() => onDraft(undefined)}
        onCancel={() => {
          onDraft(undefined);
          setCancels(cancels + 1);
        }}
      >
        {form !== "state" && <Text {...editing} name="name" label="Name" placeholder={localId(node)} />}
        {!isKnown(node.type) && (
          <Field label="Type">
            <select
              value={textOf(value.type)}
              onChange={(change) => editing.onChange({ ...value, type: change.target.value })}
            >
              {[node.type, ...nodeTypes.map(({ name }) => name)].map((type) => (
                <option key={type} value={type}>
                  {typeOf(type).look.label}
                </option>
              ))}
            </select>
          </Field>
        )}
        <NodeFields {...editing} agent={agent} type={node.type} scope={scopeOf(node)} />
        {isFields(value.global_node_setting) && (
          <Text
            long
            name="condition"
            label="Jump here from anywhere when"
            value={value.global_node_setting}
            onChange={(next) => editing.onChange({ ...value, global_node_setting: next })}
          />
        )}
        {typeOf(node.type).role !== "ends" && (
          <Edges {...editing} type={node.type} form={form} targets={siblingsOf(agent, node)} />
        )}
      </SaveForm>
      {(form === "state" || source.tools) && (
        <fieldset className="stack tight" disabled={Boolean(draft)}>
          <legend>Functions of this {form === "state" ? "state" : "node"}</legend>
          <Functions agent={agent} save={save} list={[...path, "tools"]} />
        </fieldset>
      )}
    </>
  );
}

function Findings({
  agent,
  problems,
  onSelect,
}: {
  agent: Agent;
  problems: Problem[];
  onSelect?: NodePanelProps["onSelect"];
}) {
  const errorsFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <ul className="list findings-list" hidden={problems.length === 0}>
      {errorsFirst.map((problem) => {
        const node = agent.nodes.find(({ id }) => id === problem.node);
        const content = (
          <>
            {problem.severity === "error" ? <CircleX className="error" /> : <TriangleAlert className="warning" />}
            <span className="grow">
              {problem.message}
              <small className="muted clip">
                {onSelect && node && `${node.name} · `}
                {problem.file}:{problem.line}
              </small>
            </span>
          </>
        );
        return (
          <li key={JSON.stringify(problem)}>
            {onSelect && node ? (
              <button type="button" onClick={() => onSelect({ id: node.id, reveal: true })}>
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
