import { type ReactNode, useMemo } from "react";
import { flowSettings } from "../catalog";
import { at, type Fields, listOf } from "../json";
import type { Agent } from "../types";
import type { Save } from "../useAgent";
import { DraftForm } from "./DraftForm";
import { draftKey } from "./drafts";
import { editsBetween } from "./edits";
import { Functions } from "./Functions";
import { type Editing, Text } from "./fields";
import { engineOf } from "./forms";
import { Inputs } from "./Inputs";
import { Rules } from "./Rules";
import { Servers } from "./Servers";
import { TypeFields } from "./TypeField";
import { Unsaved } from "./Unsaved";
import { useDraft } from "./useDraft";

interface SettingsProps {
  agent: Agent;
  save: Save;
}

export function Settings(props: SettingsProps) {
  const { agent } = props;
  if (!agent.engine) return <p className="scroll muted">The file can't be read. Mend it under Source first.</p>;
  const { engine } = agent;
  const { mcps, ...fields } = engineOf(agent);
  const tools = agent.promptAgent ? "general_tools" : "tools";
  return (
    <div className="scroll sections">
      <Section open title="MCP Servers" count={listOf(mcps).length}>
        <Servers {...props} />
      </Section>
      <Section open title="Functions" count={listOf(fields[tools]).length}>
        <Functions {...props} list={[...engine, tools]} owner={["settings", "Functions"]} />
      </Section>
      <Section open title="Prompt">
        <Prompt {...props} />
      </Section>
      <Section title="Rules" count={listOf(fields.rules).length}>
        <SettingsForm {...props} title="Rules" keys={["rules"]}>
          {(editing) => <Rules {...editing} nodes={agent.nodes} />}
        </SettingsForm>
      </Section>
      <Section title="Inputs">
        <SettingsForm {...props} title="Inputs" keys={["inputs"]}>
          {(editing) => <Inputs {...editing} undeclared={agent.inputs} />}
        </SettingsForm>
      </Section>
      {flowSettings.map(({ title, fields }) => (
        <Section key={title} title={title}>
          <SettingsForm {...props} title={title} keys={fields.map(({ key }) => key)}>
            {(editing) => <TypeFields {...editing} agent={agent} scope={engine} fields={fields} />}
          </SettingsForm>
        </Section>
      ))}
    </div>
  );
}

function Section(props: { title: string; count?: number; open?: boolean; children: ReactNode }) {
  return (
    <details open={props.open}>
      <summary>
        <strong>{props.title}</strong> <span className="muted">{props.count || ""}</span>
        <Unsaved under={["settings", props.title]} />
      </summary>
      {props.children}
    </details>
  );
}

export function Prompt(props: SettingsProps) {
  const [key, label] = props.agent.promptAgent
    ? ["general_prompt", "General prompt"]
    : ["global_prompt", "Global prompt"];
  return (
    <SettingsForm {...props} title="Prompt" keys={[key]}>
      {(editing) => (
        <Text {...editing} long name={key} label={label} hint="Instructions that hold everywhere in the call." />
      )}
    </SettingsForm>
  );
}

interface SettingsFormProps extends SettingsProps {
  title: string;
  keys: string[];
  children: (editing: Editing) => ReactNode;
}

/** Edits some fields of the flow itself. */
function SettingsForm({ agent, save, title, keys, children }: SettingsFormProps) {
  const engine = agent.engine ?? [];
  // In an export, rules and inputs may stand beside the flow.
  const holdsAny = (scope: string[]) => keys.some((key) => at(agent.source, [...scope, key]) !== undefined);
  const scope = ["Rules", "Inputs"].includes(title) && !holdsAny(engine) && holdsAny([]) ? [] : engine;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a form's keys and scope follow from the agent
  const stored: Fields = useMemo(
    () => Object.fromEntries(keys.map((key) => [key, at(agent.source, [...scope, key])])),
    [agent],
  );
  const draft = useDraft(draftKey("settings", title), stored, {});
  return (
    <DraftForm label={title} agent={agent} save={save} draft={draft} change={editsBetween(stored, draft.value, scope)}>
      {children({ value: draft.value, onChange: draft.onChange })}
    </DraftForm>
  );
}
