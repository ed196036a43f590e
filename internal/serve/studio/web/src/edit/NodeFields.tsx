import type { ReactNode } from "react";
import { type NodeType, type TypeField, typeOf } from "../catalog";
import type { Path } from "../json";
import type { Agent } from "../types";
import { Field, Options } from "../ui";
import { type Editing, Fold } from "./fields";
import { formOf, lineOf, withLine } from "./forms";
import { TypeFields } from "./TypeField";

interface NodeFieldsProps extends Editing {
  agent: Agent;
  type: string;
  /** The flow or component that holds the node. */
  scope: Path;
  /** They go before the fields that are seldom set. */
  children?: ReactNode;
}

const isForEntry = (field: TypeField) => field.kind === "assignments";

/** What a node says and does, by its type. */
export function NodeFields({ agent, type: name, scope, children, ...editing }: NodeFieldsProps) {
  const type = typeOf(name);
  // A prompt agent's state has none of them.
  const fields = agent.promptAgent ? [] : (type.fields ?? []);
  return (
    <>
      {type.line && <Words {...editing} agent={agent} type={type} />}
      <TypeFields {...editing} agent={agent} scope={scope} fields={fields.filter((field) => !isForEntry(field))}>
        {children}
        {fields.length > 0 && (
          <Fold
            title="Set variables on entry"
            inUse={fields.some((field) => isForEntry(field) && editing.value[field.key])}
          >
            <TypeFields {...editing} agent={agent} scope={scope} fields={fields.filter(isForEntry)} />
          </Fold>
        )}
      </TypeFields>
    </>
  );
}

function Words({ agent, type, value, onChange }: Editing & { agent: Agent; type: NodeType }) {
  const form = formOf(agent);
  const line = lineOf(value);
  const main = type.line !== "announcement";
  function write(text: string) {
    const next = withLine(value, { ...line, text }, form);
    if (main) onChange(next);
    else if (!text)
      onChange({
        ...value,
        say: undefined,
        prompt: undefined,
        instruction: undefined,
        speak_during_execution: value.speak_during_execution && false,
      });
    else onChange(next.instruction && !line.text ? { ...next, speak_during_execution: true } : next);
  }
  return (
    <div className="stack tight">
      <Field
        label={type.line === "message" ? "Message" : main ? "Text" : "Text as it starts"}
        hint={
          !main && line.text && value.speak_during_execution === false
            ? "Not spoken: speak_during_execution is off."
            : undefined
        }
      >
        <textarea
          className={main ? undefined : "short"}
          value={line.text}
          onChange={(change) => write(change.target.value)}
        />
      </Field>
      {form !== "state" && (main || line.text) && (
        <Options
          label="How the text is used"
          value={line.static}
          onChange={(fixed) => onChange(withLine(value, { ...line, static: fixed }, form))}
          options={[
            { value: true, label: "Word for word" },
            { value: false, label: "A prompt for the model" },
          ]}
        />
      )}
    </div>
  );
}
