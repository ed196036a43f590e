import type { TypeField } from "../catalog";
import { at, type Fields, fieldsOf, listOf, type Path, textOf } from "../json";
import type { Agent, RemoteTool } from "../types";
import { Field } from "../ui";
import { Extracted } from "./Extracted";
import { type Editing, JsonField, ListField, MapField, type Named, Text } from "./fields";
import { engineOf, formOf, idOf, put } from "./forms";
import { McpFields, ResponseVariables } from "./McpFields";

interface ControlProps extends Editing {
  agent: Agent;
  /** The flow or component that holds the node. */
  scope: Path;
  field: TypeField;
}

/** The control for one field of a node's type, picked by the field's kind. */
export function TypeFieldControl({ agent, scope, field, ...editing }: ControlProps) {
  const within = (key: string) =>
    [...new Set([...listOf(at(agent.source, [...scope, key])), ...listOf(engineOf(agent)[key])])].map(fieldsOf);
  const named = { ...editing, name: field.key, label: field.label ?? field.key, hint: field.help };
  switch (field.kind) {
    case "text":
    case "component_ref":
      return <Text {...named} placeholder={textOf(field.default)} />;
    case "code":
      return <Text {...named} long code />;
    case "number":
      return <NumberField {...named} fallback={textOf(field.default)} />;
    case "switch":
      return <Switch {...named} fallback={field.default === true} />;
    case "choice":
      return (
        <Choice {...named} none={textOf(field.default)} options={(field.choices ?? []).map((one) => [one, one])} />
      );
    case "text_map":
      return <MapField {...named} noun="entry" />;
    case "text_list":
      return <ListField {...named} />;
    case "assignments":
      return field.key === "compute" ? (
        <MapField {...named} ordered noun="computed variable" example={["tries", "(tries ?? 0) + 1"]} />
      ) : (
        <MapField {...named} ordered noun="set variable" example={["note", "for {{name}}"]} />
      );
    case "group":
      return (
        <details open={field.key in editing.value || undefined}>
          <summary>{named.label}</summary>
          <div className="box stack">
            {field.parts?.map((part) => (
              <TypeFieldControl
                key={part.key}
                agent={agent}
                scope={scope}
                field={part}
                value={fieldsOf(editing.value[field.key])}
                onChange={(next) => editing.onChange(put(editing.value, field.key, next))}
              />
            ))}
          </div>
        </details>
      );
    case "object":
    case "schema":
      return <JsonField {...named} />;
    case "paths":
      return <ResponseVariables {...editing} />;
    case "variables":
      return <Extracted {...named} />;
    case "destination":
      return <Destination {...named} />;
    case "server_ref":
      return <McpFields {...editing} agent={agent} servers={within("mcps")} onPick={withTool} patient />;
    case "tool_ref":
      return (
        <Choice
          {...named}
          none="Pick a function"
          options={within("tools").map((tool) => [idOf(tool), textOf(tool.name)])}
        />
      );
    case "tool_refs":
      return agent.promptAgent ? null : <Offered {...named} tools={within("tools")} long={formOf(agent) === "long"} />;
    default:
      return null;
  }
}

function NumberField({ value, onChange, name, label, hint, fallback }: Named & { fallback: string }) {
  return (
    <Field label={label} hint={hint}>
      <input
        type="number"
        step="any"
        placeholder={fallback}
        value={textOf(value[name])}
        onChange={({ target }) => onChange(put(value, name, target.value === "" ? undefined : target.valueAsNumber))}
      />
    </Field>
  );
}

function Switch({ value, onChange, name, label, hint, fallback }: Named & { fallback: boolean }) {
  const given = textOf(value[name]).toLowerCase();
  return (
    <label className="row" title={hint}>
      <input
        type="checkbox"
        checked={given ? ["true", "yes", "on"].includes(given) : fallback}
        onChange={(change) => onChange(put(value, name, change.target.checked))}
      />
      {label}
    </label>
  );
}

type Option = [value: string, label: string];

function Choice({ value, onChange, name, label, none, options }: Named & { none: string; options: Option[] }) {
  const chosen = textOf(value[name]);
  const listed = options.some(([option]) => option === chosen);
  const shown: Option[] = listed ? options : [[chosen, chosen || none], ...options];
  return (
    <Field label={label}>
      <select value={chosen} onChange={(change) => onChange(put(value, name, change.target.value))}>
        {shown.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

function Destination({ value, onChange, name, label }: Named) {
  const destination = fieldsOf(value[name]);
  if (destination.type === "inferred") return null;
  return (
    <Text
      name="number"
      label={label}
      placeholder="+14155550123"
      value={destination}
      onChange={(next) => onChange({ ...value, [name]: { type: "predefined", ...next } })}
    />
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

function Offered({ value, onChange, name, label, tools, long }: Named & { tools: Fields[]; long: boolean }) {
  const ids = listOf(value[name]);
  const names = (tool: Fields) => [idOf(tool), tool.name];
  function toggle(tool: Fields, offered: boolean) {
    const others = ids.filter((id) => !names(tool).includes(id));
    // Retell offers functions only on a subagent node.
    onChange(
      put(offered && long ? { ...value, type: "subagent" } : value, name, offered ? [...others, idOf(tool)] : others),
    );
  }
  return (
    <fieldset className="stack tight" hidden={tools.length === 0}>
      <legend>{label}</legend>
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
