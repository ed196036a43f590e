import { defaultNode, globalSetting, typeOf } from "../catalog";
import { at, fieldsOf, type Path, textOf } from "../json";
import type { Agent, FlowNode } from "../types";
import type { Save } from "../useAgent";
import { DraftForm } from "./DraftForm";
import { draftKey } from "./drafts";
import { Edges } from "./Edges";
import { Functions } from "./Functions";
import { Text } from "./fields";
import { formOf, localId, scopeOf, siblingsOf } from "./forms";
import { NodeFields } from "./NodeFields";
import { TypeChoice } from "./TypeChoice";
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
            <TypeChoice key={node.id} {...editing} type={type} />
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
