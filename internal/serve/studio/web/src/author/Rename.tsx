import { Variable } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api";
import { localId } from "../edit/forms";
import { textOf } from "../json";
import type { Agent, FlowNode } from "../types";
import { Alert, Dialog, Field, Form } from "../ui";
import type { Save } from "../useAgent";
import { sourceOf } from "./changes";
import { Effect, Effects, type Plan, planFor } from "./plan";

interface RenameProps {
  agent: Agent;
  node: FlowNode;
  save: Save;
  onClose: (renamed?: string) => void;
}

export function Rename({ agent, node, save, onClose }: RenameProps) {
  const [name, setName] = useState(agent.promptAgent ? "" : textOf(sourceOf(agent, node).name));
  const [id, setId] = useState(localId(node));
  const [warned, setWarned] = useState<{ of: string; plan: Plan }>();
  const { busy, error, run } = useAction();
  const wanted = JSON.stringify([agent.version, id, name]);
  const warning = warned?.of === wanted ? warned.plan : undefined;
  const changesName = (plan: Plan) => plan.readsNames && (name.trim() || id.trim()) !== node.name;

  async function submit() {
    const plan = warning ?? (await planFor(agent, "rename", { node: node.id, id, name }));
    if (!warning && (plan.scenarios || changesName(plan))) return setWarned({ of: wanted, plan });
    if (plan.edits) await save(plan.edits);
    onClose(node.parent ? `${node.parent}/${id.trim()}` : id.trim());
  }

  const nameField = !agent.promptAgent && (
    <Field key="name" label="Name" hint="What the graph shows. Without one, it shows the id.">
      <input value={name} autoComplete="off" onChange={(change) => setName(change.target.value)} />
    </Field>
  );
  const idField = (
    <Field key="id" label="Id" hint="The edges, the start and the rules in this file follow it.">
      <input value={id} autoComplete="off" spellCheck={false} onChange={(change) => setId(change.target.value)} />
    </Field>
  );
  return (
    <Dialog title={`Rename ${node.name}`} onClose={() => onClose()}>
      <Form label="Rename" onSubmit={() => run(submit)}>
        {node.name === localId(node) ? [idField, nameField] : [nameField, idField]}
        {warning && <Effects agent={agent} plan={warning} />}
        {warning && changesName(warning) && (
          <Effect
            icon={Variable}
            title="The flow reads the names of its nodes"
            items={[`A condition or a prompt that spells out “${node.name}” stays as it is.`]}
          />
        )}
        <footer className="actions stack tight">
          <Alert>{error}</Alert>
          <div className="row">
            <button type="submit" className="primary" aria-busy={busy}>
              {warning ? "Rename anyway" : "Rename"}
            </button>
            <button type="button" onClick={() => onClose()}>
              Cancel
            </button>
          </div>
        </footer>
      </Form>
    </Dialog>
  );
}
