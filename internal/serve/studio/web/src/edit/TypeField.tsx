import type { ReactNode } from "react";
import type { TypeField } from "../catalog";
import { at, type Fields, fieldsOf, listOf, type Path, textOf } from "../json";
import type { Agent, RemoteTool } from "../types";
import { Destination, Message } from "./Destination";
import { Extracted } from "./Extracted";
import { Choice, type Editing, Fold, JsonField, ListField, type Named, NumberField, Switch, Text } from "./fields";
import { engineOf, formOf, idOf, inWords, put } from "./forms";
import { McpFields } from "./McpFields";
import { MapField } from "./Pairs";

interface ControlProps extends Editing {
  agent: Agent;
  /** The flow or component that holds the node. */
  scope: Path;
  field: TypeField;
}

/** These kinds are edited by another field's control, or have a list of their own. */
const shownElsewhere = ["remote_tool", "tool_list"];

const noFunctions = "The flow has none yet. Add one under Global settings, Functions.";

interface TypeFieldsProps extends Omit<ControlProps, "field"> {
  fields: TypeField[];
  isMain?: (field: TypeField) => boolean;
  /** They go between the main fields and the rest. */
  children?: ReactNode;
}

/** The fields of a type of node or tool. Those that are seldom set are folded away. */
export function TypeFields({ fields, isMain = (field) => Boolean(field.label), children, ...rest }: TypeFieldsProps) {
  const shown = fields.filter((field) => !shownElsewhere.includes(field.kind));
  const more = shown.filter((field) => !isMain(field));
  const given = more.filter(({ key }) => rest.value[key] != null).length;
  const control = (field: TypeField) => <TypeFieldControl key={field.key} {...rest} field={field} />;
  return (
    <>
      {shown.filter(isMain).map(control)}
      {children}
      {more.length > 0 && (
        <Fold title="More settings" note={given > 0 ? `${given} set` : ""}>
          {more.map(control)}
        </Fold>
      )}
    </>
  );
}

/** The control for one field, picked by the field's kind. */
function TypeFieldControl({ agent, scope, field, ...editing }: ControlProps) {
  const within = (key: string) =>
    [...new Set([...listOf(at(agent.source, [...scope, key])), ...listOf(engineOf(agent)[key])])].map(fieldsOf);
  const named = { ...editing, name: field.key, label: field.label ?? inWords(field.key), hint: field.help };
  switch (field.kind) {
    case "text":
    case "component_ref":
    case "component_place":
      return <Text {...named} long={/(condition|description)$/.test(field.key)} placeholder={textOf(field.default)} />;
    case "code":
      return <Text {...named} long code />;
    case "number":
      return <NumberField {...named} fallback={textOf(field.default)} />;
    case "switch":
      return <Switch {...named} fallback={field.default === true} />;
    case "choice":
      return (
        <Choice
          {...named}
          none={field.default ? `${field.default} (the default)` : "Not set"}
          options={(field.choices ?? []).map((one) => [one, one])}
        />
      );
    case "text_map":
      return <MapField {...named} noun={named.label.toLowerCase().replace(/s$/, "")} />;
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
        <Fold title={named.label} inUse={editing.value[field.key] != null}>
          <div className="box stack">
            <TypeFields
              agent={agent}
              scope={scope}
              fields={field.parts ?? []}
              value={fieldsOf(editing.value[field.key])}
              onChange={(next) => editing.onChange(put(editing.value, field.key, next))}
            />
          </div>
        </Fold>
      );
    case "object":
      return <JsonField {...named} shape="object" example='{"name": "value"}' />;
    case "schema":
      return <JsonField {...named} shape="object" example='{"type": "object", "properties": {…}}' />;
    case "examples":
      return <JsonField {...named} shape="list" />;
    case "paths":
      return <MapField {...named} noun="response variable" example={["order_status", "$.status"]} />;
    case "message":
      return <Message {...named} />;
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
          hint={within("tools").length === 0 ? noFunctions : "One of the flow's, from Global settings."}
          options={within("tools").map((tool) => [idOf(tool), textOf(tool.name)])}
        />
      );
    case "tool_refs":
      return <Offered {...named} tools={within("tools")} long={formOf(agent) === "long"} />;
    default:
      return <JsonField {...named} shape="any" />;
  }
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
