import { useState } from "react";
import { slugOf, unusedName } from "../author/names";
import { defaultNode, fieldOfKind, typeOf } from "../catalog";
import { type Fields, mapsOf, textOf } from "../json";
import type { Agent, Edit, FlowNode } from "../types";
import { Dialog, Field } from "../ui";
import type { Save } from "../useAgent";
import { draftKey } from "./drafts";
import { append } from "./edits";
import { engineOf, formOf, idOf, localId, scopeOf } from "./forms";
import { NodeFields } from "./NodeFields";
import { SaveForm } from "./SaveForm";
import { TypeChoice } from "./TypeChoice";
import { useDraft } from "./useDraft";

interface AddNodeProps {
  agent: Agent;
  /** The nodes of the flow or component on show. */
  siblings: FlowNode[];
  after?: FlowNode;
  save: Save;
  onClose: (added?: string) => void;
}

export function AddNode({ agent, siblings, after, save, onClose }: AddNodeProps) {
  const form = formOf(agent);
  const draft = useDraft<Fields>(draftKey("new node"), undefined, {});
  const { name: typedName, type: chosenType, ...value } = draft.value;
  const name = textOf(typedName);
  const type = textOf(chosenType) || defaultNode;
  const [tried, setTried] = useState(false);
  const first = siblings[0];
  const scope = first?.parent ? scopeOf(first) : (agent.engine ?? []);

  const stem = slugOf(name, "_");
  const id = unusedName(stem, "_", siblings.map(localId));

  function edits(): Edit[] | undefined {
    setTried(true);
    if (!stem) return;
    if (form === "state") {
      const start =
        mapsOf(engineOf(agent).states).length === 0 ? [{ path: [...scope, "starting_state"], value: id }] : [];
      return [append(agent, [...scope, "states"], { name: id, ...value }), ...start];
    }
    const long = form === "long";
    const node = {
      id,
      type: type === defaultNode && !long ? undefined : type,
      name: name.trim() === id && !long ? undefined : name.trim(),
      ...value,
      ...(long && neededByRetell(type, value)),
      display_position: long ? positionBeside(after, siblings) : undefined,
    };
    return [append(agent, [...scope, "nodes"], node)];
  }

  function changeType(next: Fields) {
    const [server, ...others] = mapsOf(engineOf(agent).mcps);
    const field = fieldOfKind(textOf(next.type), "server_ref");
    draft.onChange({ ...(field && server && others.length === 0 && { [field.key]: idOf(server) }), ...next });
  }

  function onSaved() {
    const added = first?.parent ? `${first.parent}/${id}` : id;
    draft.settle(draftKey("node", added));
    onClose(added);
  }

  function onCancel() {
    draft.discard();
    onClose();
  }

  return (
    <Dialog title={form === "state" ? "Add a state" : "Add a node"} onClose={() => onClose()}>
      <SaveForm label="New node" action="Add" save={save} edits={edits} onSaved={onSaved} onCancel={onCancel}>
        <Field
          label="Name"
          hint={id && `Its id will be ${id}.`}
          error={tried && !stem ? "Give a name with a letter or a digit." : ""}
        >
          <input
            value={name}
            autoComplete="off"
            onChange={(change) => draft.onChange({ ...draft.value, name: change.target.value })}
          />
        </Field>
        {form !== "state" && <TypeChoice type={type} value={draft.value} onChange={changeType} />}
        <NodeFields key={type} agent={agent} type={type} scope={scope} value={draft.value} onChange={draft.onChange} />
      </SaveForm>
    </Dialog>
  );
}

/** To the right of the chosen node, or else below all others. */
function positionBeside(after: FlowNode | undefined, siblings: FlowNode[]): Fields | undefined {
  if (after?.position) return { x: Math.round(after.position.x + 550), y: Math.round(after.position.y) };
  const lowest = siblings.flatMap((node) => node.position ?? []).sort((a, b) => b.y - a.y)[0];
  return lowest && { x: Math.round(lowest.x), y: Math.round(lowest.y + 500) };
}

/** The fields that Retell needs and the form has left out. */
function neededByRetell(type: string, given: Fields): Fields {
  const needed = (typeOf(type).fields ?? []).filter(
    ({ key, retellNeeds }) => retellNeeds != null && given[key] == null,
  );
  return Object.fromEntries(needed.map(({ key, retellNeeds }) => [key, retellNeeds]));
}
