import { Plug, Plus, Wrench } from "lucide-react";
import { useId, useState } from "react";
import { everyToolFields, type TypeField, toolTypes } from "../catalog";
import { at, type Fields, listOf, mapsOf, type Path, same, textOf } from "../json";
import type { Agent, Edit, RemoteTool } from "../types";
import type { Save } from "../useAgent";
import { Entries, type EntryFormProps, type EntryKind } from "./Entries";
import { Text } from "./fields";
import { engineOf, idOf, inWords, newId } from "./forms";
import { McpFields } from "./McpFields";
import { TypeFields } from "./TypeField";

/** These come first in the menu. */
const titles: Record<string, string> = { mcp: "MCP Tool", custom: "Custom function", code: "Code" };

/** Types whose keys do not read as words. */
const otherTitles: Record<string, string> = {
  book_appointment_cal: "Book on Cal.com",
  check_availability_cal: "Free times on Cal.com",
};

const typeOfTool = (tool: Fields) => textOf(tool.type) || "custom";
const titleOf = (type: string) => new Map(Object.entries({ ...titles, ...otherTitles })).get(type) ?? inWords(type);
const iconOf = (type: string) => (type === "mcp" ? Plug : Wrench);

interface FunctionsProps {
  agent: Agent;
  save: Save;
  /** The list in the file: the agent's own, or a node's. */
  list: Path;
  /** Starts the keys of the functions' drafts. */
  owner: string[];
}

export function Functions({ agent, save, list, owner }: FunctionsProps) {
  const menu = useId();
  const shared = same(list, [...(agent.engine ?? []), "tools"]);

  function blank(type: string): Fields {
    document.getElementById(menu)?.hidePopover();
    const [server, ...others] = mapsOf(engineOf(agent).mcps);
    const mcp_id = type === "mcp" && server && others.length === 0 ? idOf(server) : undefined;
    return { type, tool_id: shared ? newId("tool") : undefined, name: undefined, description: undefined, mcp_id };
  }

  const kind: EntryKind = {
    describe(tool) {
      const type = typeOfTool(tool);
      const note = [titleOf(type), textOf(tool.description)].filter(Boolean).join(" · ");
      return { icon: iconOf(type), title: titleOf(type), note };
    },
    errorsOf: (value, stored, others) => ({
      name: nameError(value, stored, others),
      server: serverError(agent, value),
    }),
    toStore(value, stored) {
      // A shared function with no id goes by its name, and must still answer to the old one.
      const renamed = shared && stored && !stored.tool_id && value.name !== stored.name;
      return renamed ? { ...value, tool_id: stored.name } : value;
    },
    fields: (props) => <FunctionFields {...props} agent={agent} />,
    removal: {
      note: "The model will no longer be offered it. A function node that runs it will give an error.",
      edits: (tool) => withdrawals(agent, tool),
    },
  };

  const adder = (add: (blank: Fields) => void) => (
    <>
      <button type="button" className="quiet" popoverTarget={menu}>
        <Plus /> Add
      </button>
      <div id={menu} popover="auto" className="menu tool-types">
        {[...new Set([...Object.keys(titles), ...toolTypes.map(({ name }) => name)])].map((type) => {
          const Icon = iconOf(type);
          return (
            <button key={type} type="button" onClick={() => add(blank(type))}>
              <Icon /> {titleOf(type)}
            </button>
          );
        })}
      </div>
    </>
  );
  return <Entries agent={agent} save={save} list={list} owner={owner} kind={kind} adder={adder} />;
}

function nameError({ name }: Fields, stored: Fields | undefined, others: Fields[]): string {
  if (stored && name === stored.name) return "";
  if (!/^[\w-]{1,64}$/.test(textOf(name))) return "Give a name of up to 64 letters, digits, _ and -.";
  return others.some((other) => other.name === name) ? "Another function has this name." : "";
}

function serverError(agent: Agent, tool: Fields): string {
  if (tool.type !== "mcp" || tool.mcp_id || tool.url) return "";
  return mapsOf(engineOf(agent).mcps).length > 0 ? "Pick a server." : "The function needs a server.";
}

/** Takes a function off the nodes that offer it. */
function withdrawals(agent: Agent, tool: Fields): Edit[] {
  return agent.nodes.flatMap((node) => {
    const path = [...(node.path ?? []), "tool_ids"];
    const ids = listOf(at(agent.source, path));
    return ids.includes(idOf(tool)) ? [{ path, value: ids.filter((id) => id !== idOf(tool)) }] : [];
  });
}

/** A schema has two names. A change goes under the one in use, or else under the one that Retell would read. */
function schemaKey(agent: Agent, tool: Fields): string {
  const forRetell = tool.input_schema || (tool.type === "mcp" && agent.file.endsWith(".json"));
  return forRetell && !tool.parameters ? "input_schema" : "parameters";
}

function FunctionFields({ agent, errors, tried, ...editing }: EntryFormProps & { agent: Agent }) {
  const [picked, setPicked] = useState<RemoteTool>();
  const { value } = editing;
  const mcp = value.type === "mcp";

  /** The name and description follow the picked tool until the person writes their own. */
  function pick(next: Fields, remote: RemoteTool): Fields {
    const nameOf = (listed?: RemoteTool) => listed?.name.replace(/[^\w-]/g, "_").slice(0, 64);
    setPicked(remote);
    return {
      ...next,
      name: !next.name || next.name === nameOf(picked) ? nameOf(remote) : next.name,
      description:
        !next.description || next.description === picked?.description ? remote.description : next.description,
      [schemaKey(agent, next)]: remote.inputSchema,
    };
  }

  const own = (toolTypes.find(({ name }) => name === typeOfTool(value))?.fields ?? [])
    .filter(({ kind, key }) => kind !== "server_ref" && key !== "input_schema")
    .map((field) => (field.kind === "schema" ? { ...field, key: schemaKey(agent, value) } : field));
  const fields = [...own, ...everyToolFields.filter(({ key }) => !own.some((field) => field.key === key))];
  const isMain = (field: TypeField) =>
    Boolean(field.label) || (!mcp && own.includes(field) && /^(text|text_map|message)$/.test(field.kind));
  return (
    <>
      <Text
        {...editing}
        name="name"
        label="Name"
        placeholder="lookup_order"
        error={tried || value.name ? errors.name : ""}
      />
      <Text {...editing} name="description" label="Description" placeholder="When the agent should call it" long />
      {mcp && (
        <McpFields
          {...editing}
          agent={agent}
          servers={mapsOf(engineOf(agent).mcps)}
          onPick={pick}
          fallback={textOf(value.name)}
          serverError={tried ? errors.server : ""}
        />
      )}
      <TypeFields {...editing} agent={agent} scope={agent.engine ?? []} fields={fields} isMain={isMain} />
    </>
  );
}
