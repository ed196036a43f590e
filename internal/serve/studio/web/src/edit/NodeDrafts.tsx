import { useEffect } from "react";
import { useAction } from "../api";
import { at, type Fields, fieldsOf, type Json, textOf } from "../json";
import type { Selection } from "../panel";
import type { Agent, FlowNode } from "../types";
import { Alert } from "../ui";
import type { Save } from "../useAgent";
import { draftKey, draftsOf, keysUnder, partsOf, setDraft, useDrafts } from "./drafts";
import { append } from "./edits";
import { formOf, lineOf, localId } from "./forms";
import { Target } from "./Target";

interface NodeDraftsProps {
  agent: Agent;
  save: Save;
  onSelect: (selection: Selection) => void;
}

const draftedIds = (agent: Agent) => [
  ...new Set(keysUnder(draftsOf(agent.id), "node").map((key) => partsOf(key)[1] ?? "")),
];

const idKey = (agent: Agent) => (formOf(agent) === "state" ? "name" : "id");

/** Gives one node's drafts, and those of its functions, to another, or with none discards them. */
function handOver(agent: Agent, from: string, to?: FlowNode) {
  for (const key of keysUnder(draftsOf(agent.id), "node", from)) {
    const draft = draftsOf(agent.id).get(key);
    setDraft(agent.id, key, undefined);
    if (to) setDraft(agent.id, draftKey("node", to.id, ...partsOf(key).slice(2)), draft);
  }
}

/** The one node that is the same as this was, but for what it is called and where it stands. */
function successorOf(agent: Agent, old: Fields): FlowNode | undefined {
  function essence(node: Fields) {
    const ownId = node[idKey(agent)];
    const anonymous = { ...node, id: undefined, name: undefined, display_position: undefined };
    return JSON.stringify(anonymous, (_, value: Json) => (value === ownId ? "" : value));
  }
  const wanted = essence(old);
  const drafted = draftedIds(agent);
  const [only, ...others] = agent.nodes.filter(
    ({ id, path }) => path && !drafted.includes(id) && essence(fieldsOf(at(agent.source, path))) === wanted,
  );
  return others.length === 0 ? only : undefined;
}

/** Has drafts, and the selection, follow a node that is renamed. */
export function useFollowRenames(agent: Agent, selected: string | undefined, onSelect: NodeDraftsProps["onSelect"]) {
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change of the file renames a node
  useEffect(() => {
    for (const id of draftedIds(agent)) {
      const base = draftsOf(agent.id).get(draftKey("node", id))?.base;
      const successor = base && !agent.nodes.some((node) => node.id === id) && successorOf(agent, fieldsOf(base));
      if (!successor) continue;
      handOver(agent, id, successor);
      if (selected === id) onSelect({ id: successor.id });
    }
  }, [agent]);
}

/** Lists the nodes with unsaved edits, and offers a way on for those that the file no longer has. */
export function NodeDrafts(props: NodeDraftsProps) {
  const { agent, onSelect } = props;
  useDrafts((drafts) => drafts);
  const ids = draftedIds(agent);
  if (ids.length === 0) return null;
  return (
    <section className="stack tight">
      <h2>Unsaved edits</h2>
      <ul className="list">
        {ids.map((id) => {
          const node = agent.nodes.find((other) => other.id === id);
          return (
            <li key={id}>
              {node ? (
                <button type="button" onClick={() => onSelect({ id, reveal: true })}>
                  {node.name}
                </button>
              ) : (
                <Orphan {...props} id={id} />
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function Orphan({ agent, save, onSelect, id }: NodeDraftsProps & { id: string }) {
  const { error, run } = useAction();
  const draft = draftsOf(agent.id).get(draftKey("node", id));
  const value = fieldsOf(draft?.value);
  const name = textOf(value.name) || id;
  if (!agent.engine) {
    return <p className="notice">Your edits to {name} are kept until the file can be read again.</p>;
  }
  // In a component, a node's id starts with that of the node that uses the component.
  const parent = id.slice(0, Math.max(0, id.lastIndexOf(`/${textOf(value.id)}`)));
  const siblings = agent.nodes.filter((node) => node.path && (node.parent ?? "") === parent);
  const list = siblings[0]?.path?.slice(0, -1) ?? [...agent.engine, agent.promptAgent ? "states" : "nodes"];

  async function restore() {
    await save([append(agent, list, value)]);
    setDraft(agent.id, draftKey("node", id), undefined);
    onSelect({ id, reveal: true });
  }

  function moveTo(target: string) {
    const node = siblings.find((other) => localId(other) === target);
    if (!node) return;
    handOver(agent, id, node);
    onSelect({ id: node.id, reveal: true });
  }

  return (
    <section className="notice stack tight">
      <p>
        <strong>{name}</strong> is no longer in the file. Your edits to it are kept.
      </p>
      <pre className="lines-3">{lineOf(value).text}</pre>
      <Target
        label="Move them to"
        name={`Move the edits of ${name} to`}
        none="Pick a node"
        id=""
        targets={siblings.filter((node) => !draftedIds(agent).includes(node.id))}
        onChange={moveTo}
      />
      <Alert>{error}</Alert>
      <div className="row">
        <button type="button" disabled={!draft} onClick={() => run(restore)}>
          Put the node back
        </button>
        <button type="button" onClick={() => handOver(agent, id)}>
          Discard
        </button>
      </div>
    </section>
  );
}
