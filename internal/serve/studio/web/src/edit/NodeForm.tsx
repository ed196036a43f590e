import { allSlots, defaultNode, globalSetting, isKnown, nodeTypes, typeOf } from "../catalog";
import { at, type Fields, fieldsOf, type Path, textOf } from "../json";
import type { Agent, FlowNode } from "../types";
import { Field } from "../ui";
import type { Save } from "../useAgent";
import { DraftForm } from "./DraftForm";
import { draftKey } from "./drafts";
import { Edges } from "./Edges";
import { Functions } from "./Functions";
import { type Editing, Text } from "./fields";
import { formOf, localId, scopeOf, siblingsOf } from "./forms";
import { NodeFields } from "./NodeFields";
import { TypeFields } from "./TypeField";
import { useDraft } from "./useDraft";

export function NodeForm({ agent, node, path, save }: { agent: Agent; node: FlowNode; path: Path; save: Save }) {
  const draft = useDraft(draftKey("node", node.id), fieldsOf(at(agent.source, path)), {});
  const { value, onChange } = draft;
  const editing = { value, onChange };
  const form = formOf(agent);
  const type = form === "state" ? node.type : textOf(value.type) || defaultNode;
  const scope = scopeOf(node);
  const hasFunctions = form === "state" || typeOf(type).fields?.some((field) => field.kind === "tool_list");
  return (
    <>
      <DraftForm label="Node" agent={agent} save={save} draft={draft} change={[{ path, value }]}>
        {form !== "state" && (
          <div className="row halves">
            <Text {...editing} name="name" label="Name" placeholder={localId(node)} />
            <TypeChoice {...editing} type={type} />
          </div>
        )}
        <NodeFields {...editing} agent={agent} type={type} scope={scope}>
          {typeOf(type).role !== "ends" && (
            <Edges {...editing} type={type} form={form} targets={siblingsOf(agent, node)} />
          )}
          {form !== "state" && <TypeFields {...editing} agent={agent} scope={scope} fields={[globalSetting]} />}
        </NodeFields>
      </DraftForm>
      {hasFunctions && (
        <fieldset className="stack tight">
          <legend>Functions of this {form === "state" ? "state" : "node"}</legend>
          <Functions agent={agent} save={save} list={[...path, "tools"]} owner={["node", node.id, "tools"]} />
        </fieldset>
      )}
    </>
  );
}

function TypeChoice({ value, onChange, type }: Editing & { type: string }) {
  return (
    <Field label="Type">
      <select value={type} onChange={(change) => onChange(retyped(value, type, change.target.value))}>
        {!isKnown(type) && <option>{type}</option>}
        {nodeTypes.map(({ name, look }) => (
          <option key={name} value={name}>
            {look.label}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Leaves out what the new type has no use for, since its form could not show it. */
function retyped(node: Fields, from: string, to: string): Fields {
  const keysOf = (type: string) => (typeOf(type).fields ?? []).map(({ key }) => key);
  const exits = typeOf(to).role === "ends" ? ["edges", ...allSlots.flatMap(({ short, long }) => [short, long])] : [];
  const unused = [...keysOf(from).filter((key) => !keysOf(to).includes(key)), ...exits];
  return { ...Object.fromEntries(Object.entries(node).filter(([key]) => !unused.includes(key))), type: to };
}
