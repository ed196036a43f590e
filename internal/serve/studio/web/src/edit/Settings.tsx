import { useState } from "react";
import { secrecy } from "../catalog";
import { type Fields, type Json, listOf, textOf } from "../json";
import type { Agent } from "../types";
import { Field } from "../ui";
import type { Save } from "../useAgent";
import { Functions } from "./Functions";
import { replace, SaveForm } from "./fields";
import { engineOf } from "./forms";
import { Servers } from "./Servers";
import { TypeFieldControl } from "./TypeField";

export function Settings({ agent, save }: { agent: Agent; save: Save }) {
  if (!agent.engine) return <p className="scroll muted">The file can't be read. Mend it in your editor first.</p>;
  const engine = engineOf(agent);
  const tools = agent.promptAgent ? "general_tools" : "tools";
  return (
    <div className="scroll sections">
      <details open>
        <summary>
          MCP Servers <span className="muted">{listOf(engine.mcps).length}</span>
        </summary>
        <Servers agent={agent} save={save} />
      </details>
      <details open>
        <summary>
          Functions <span className="muted">{listOf(engine[tools]).length}</span>
        </summary>
        <Functions agent={agent} save={save} list={[...agent.engine, tools]} />
        {!agent.promptAgent && (
          <small className="muted">
            Tick a function on a conversation node to offer it there, or run it from a function node.
          </small>
        )}
      </details>
      <details open>
        <summary>Prompt</summary>
        <Prompt agent={agent} save={save} />
      </details>
      <details>
        <summary>Secrets</summary>
        <Secrets agent={agent} save={save} />
      </details>
    </div>
  );
}

export function Prompt({ agent, save }: { agent: Agent; save: Save }) {
  const key = agent.promptAgent ? "general_prompt" : "global_prompt";
  const saved = engineOf(agent)[key];
  const [draft, setDraft] = useState<{ base: Json | undefined; text: string }>();
  const done = () => setDraft(undefined);
  return (
    <SaveForm
      label="Prompt"
      save={save}
      idle={!draft}
      edits={() => draft && [replace(agent, [...(agent.engine ?? []), key], draft.base, draft.text)]}
      onSaved={done}
      onCancel={done}
    >
      <Field label={agent.promptAgent ? "General prompt" : "Global prompt"} hint="The model reads this at every node.">
        <textarea
          value={draft?.text ?? textOf(saved)}
          onChange={(change) => setDraft({ base: draft ? draft.base : saved, text: change.target.value })}
        />
      </Field>
    </SaveForm>
  );
}

function Secrets({ agent, save }: { agent: Agent; save: Save }) {
  const [draft, setDraft] = useState<Fields>();
  const scope = agent.engine ?? [];
  const done = () => setDraft(undefined);
  const edits = () => secrecy.map(({ key }) => ({ path: [...scope, key], value: draft?.[key] }));
  const editing = { value: draft ?? engineOf(agent), onChange: setDraft };
  return (
    <SaveForm label="Secrets" save={save} idle={!draft} edits={edits} onSaved={done} onCancel={done}>
      {secrecy.map((field) => (
        <TypeFieldControl key={field.key} {...editing} agent={agent} scope={scope} field={field} />
      ))}
    </SaveForm>
  );
}
