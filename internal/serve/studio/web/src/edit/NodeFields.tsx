import { at, type Fields, fieldsOf, listOf, mapsOf, type Path, textOf } from "../json";
import type { Agent, RemoteTool } from "../types";
import { Field, Options } from "../ui";
import { type Editing, JsonField, Pairs, Text } from "./fields";
import { engineOf, formOf, idOf, lineOf, put, withLine } from "./forms";
import { McpFields, ResponseVariables } from "./McpFields";

interface NodeFieldsProps extends Editing {
  agent: Agent;
  type: string;
  /** The flow or component that holds the node. */
  scope: Path;
}

/** What a node says and does, by its type. */
export function NodeFields({ agent, type, scope, ...editing }: NodeFieldsProps) {
  const { value, onChange } = editing;
  const within = (key: string) =>
    [...new Set([...listOf(at(agent.source, [...scope, key])), ...listOf(engineOf(agent)[key])])].map(fieldsOf);
  const talks = type === "conversation" || type === "subagent";
  return (
    <>
      {!["branch", "component", "extract_dynamic_variables"].includes(type) && (
        <Words {...editing} agent={agent} type={type} />
      )}
      {talks && !agent.promptAgent && <Offered {...editing} tools={within("tools")} long={formOf(agent) === "long"} />}
      {type === "mcp" && (
        <>
          <McpFields {...editing} agent={agent} servers={within("mcps")} onPick={withTool} patient />
          <JsonField
            {...editing}
            name="arguments"
            label="Arguments"
            hint='Such as {"order_id": "{{order_id}}"}. Leave it empty, and the model fills them in.'
          />
          {!value.arguments && (
            <JsonField
              {...editing}
              name="parameters"
              label="Parameters"
              hint="A JSON Schema of what the model fills in. Without one, the server's is used."
            />
          )}
        </>
      )}
      {type === "function" && (
        <Field label="Function">
          <select
            value={textOf(value.tool_id)}
            onChange={(change) => onChange(put(value, "tool_id", change.target.value))}
          >
            {!within("tools").some((tool) => idOf(tool) === value.tool_id) && (
              <option value={textOf(value.tool_id)}>{textOf(value.tool_id) || "Pick a function"}</option>
            )}
            {within("tools").map((tool) => (
              <option key={idOf(tool)} value={idOf(tool)}>
                {textOf(tool.name)}
              </option>
            ))}
          </select>
        </Field>
      )}
      {type === "code" && <Text {...editing} name="code" label="Code" long code />}
      {["mcp", "function", "code"].includes(type) && <ResponseVariables {...editing} />}
      {type === "extract_dynamic_variables" && <Extracted {...editing} />}
      {type === "transfer_call" && fieldsOf(value.transfer_destination).type !== "inferred" && (
        <Text
          name="number"
          label="Number"
          placeholder="+14155550123"
          value={fieldsOf(value.transfer_destination)}
          onChange={(next) => onChange({ ...value, transfer_destination: { type: "predefined", ...next } })}
        />
      )}
    </>
  );
}

/** Fixed arguments follow the tool's required ones. Otherwise the model gets its schema. */
function withTool(node: Fields, tool: RemoteTool): Fields {
  if (!node.arguments) return { ...node, parameters: tool.inputSchema };
  const given = fieldsOf(node.arguments);
  const kept = Object.keys(given).filter((name) => name in fieldsOf(tool.inputSchema?.properties));
  const names = [...kept, ...listOf(tool.inputSchema?.required).map(textOf)];
  const values = Object.fromEntries(names.map((name) => [name, given[name] ?? `{{${name}}}`]));
  return { ...node, arguments: values, parameters: node.parameters && tool.inputSchema };
}

function Words({ agent, type, value, onChange }: Editing & { agent: Agent; type: string }) {
  const form = formOf(agent);
  const line = lineOf(value);
  const main = ["conversation", "subagent", "press_digit", "sms"].includes(type);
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
        label={type === "sms" ? "Message" : main ? "Text" : "Text as it starts"}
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

function Offered({ value, onChange, tools, long }: Editing & { tools: Fields[]; long: boolean }) {
  const ids = listOf(value.tool_ids);
  const names = (tool: Fields) => [idOf(tool), tool.name];
  function toggle(tool: Fields, offered: boolean) {
    const others = ids.filter((id) => !names(tool).includes(id));
    // Retell offers functions only on a subagent node.
    onChange(
      put(
        offered && long ? { ...value, type: "subagent" } : value,
        "tool_ids",
        offered ? [...others, idOf(tool)] : others,
      ),
    );
  }
  return (
    <fieldset className="stack tight" hidden={tools.length === 0}>
      <legend>Functions that the model may call</legend>
      {tools.map((tool) => (
        <label key={idOf(tool)} className="row">
          <input
            type="checkbox"
            checked={ids.some((id) => names(tool).includes(id))}
            onChange={(change) => toggle(tool, change.target.checked)}
          />
          {textOf(tool.name)}
        </label>
      ))}
    </fieldset>
  );
}

function Extracted({ value, onChange }: Editing) {
  const variables = mapsOf(value.variables);
  return (
    <Pairs
      label="Variables to extract"
      noun="variable"
      example={["order_id", "The order number"]}
      rows={variables.map((variable) => [textOf(variable.name), textOf(variable.description)])}
      onChange={(rows) => {
        const removed = rows.length < variables.length;
        const next = rows.map(([name, description], index) => {
          const old = removed ? variables.find((variable) => textOf(variable.name) === name) : variables[index];
          return put({ ...(old ?? { name, type: "string" }), name }, "description", description);
        });
        onChange({ ...value, variables: next });
      }}
    />
  );
}
