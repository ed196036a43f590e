import { Pencil, Plug, Plus, Trash2, Wrench } from "lucide-react";
import { useId, useState } from "react";
import { at, type Fields, listOf, mapsOf, type Path, same, textOf } from "../json";
import type { Agent, Edit, RemoteTool } from "../types";
import { Dialog, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { append } from "./edits";
import { JsonField, Remove, replace, SaveForm, Text } from "./fields";
import { engineOf, idOf, newId } from "./forms";
import { McpFields, ResponseVariables, schemaKey } from "./McpFields";

interface Open {
  index?: number;
  tool: Fields;
}

interface FunctionsProps {
  agent: Agent;
  save: Save;
  /** The list in the file: the agent's own, or a node's. */
  list: Path;
}

export function Functions({ agent, save, list }: FunctionsProps) {
  const menu = useId();
  const [open, setOpen] = useState<Open>();
  const [removing, setRemoving] = useState<Required<Open>>();

  function add() {
    document.getElementById(menu)?.hidePopover();
    const servers = mapsOf(engineOf(agent).mcps);
    const shared = same(list, [...(agent.engine ?? []), "tools"]);
    const mcp_id = servers.length === 1 && servers[0] ? idOf(servers[0]) : undefined;
    const blank = { name: undefined, description: undefined };
    setOpen({ tool: { type: "mcp", tool_id: shared ? newId("tool") : undefined, ...blank, mcp_id } });
  }

  return (
    <div className="stack tight">
      {mapsOf(at(agent.source, list)).map((tool, index) => (
        <div key={`${textOf(tool.name)} ${index}`} className="box row">
          {tool.type === "mcp" ? <Plug /> : <Wrench />}
          <span className="grow">
            <strong className="clip">{textOf(tool.name)}</strong>
            <small className="muted clip">
              {tool.type === "mcp" ? "MCP Tool" : textOf(tool.type).replaceAll("_", " ")}
              {tool.description ? ` · ${textOf(tool.description)}` : ""}
            </small>
          </span>
          <IconButton icon={Pencil} label={`Edit ${textOf(tool.name)}`} onClick={() => setOpen({ index, tool })} />
          <IconButton
            icon={Trash2}
            label={`Remove ${textOf(tool.name)}`}
            onClick={() => setRemoving({ index, tool })}
          />
        </div>
      ))}
      <button type="button" className="quiet" popoverTarget={menu}>
        <Plus /> Add
      </button>
      <div id={menu} popover="auto" className="menu">
        <button type="button" onClick={add}>
          <Plug /> MCP Tool
        </button>
      </div>
      {open && <FunctionDialog {...open} agent={agent} save={save} list={list} onClose={() => setOpen(undefined)} />}
      {removing && (
        <Remove
          name={textOf(removing.tool.name)}
          note="The model will no longer be offered it. A function node that runs it will give an error."
          save={save}
          edits={() => [
            ...withdrawals(agent, removing.tool),
            replace(agent, [...list, String(removing.index)], removing.tool, undefined),
          ]}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </div>
  );
}

/** Takes a function off the nodes that offer it. */
function withdrawals(agent: Agent, tool: Fields): Edit[] {
  return agent.nodes.flatMap((node) => {
    const path = [...(node.path ?? []), "tool_ids"];
    const ids = listOf(at(agent.source, path));
    return ids.includes(idOf(tool)) ? [{ path, value: ids.filter((id) => id !== idOf(tool)) }] : [];
  });
}

function FunctionDialog({ agent, save, list, index, tool, onClose }: FunctionsProps & Open & { onClose: () => void }) {
  const [value, onChange] = useState(tool);
  const [picked, setPicked] = useState<RemoteTool>();
  const [tried, setTried] = useState(false);
  const mcp = tool.type === "mcp";
  const servers = mapsOf(engineOf(agent).mcps);
  const name = textOf(value.name);
  const errors = {
    name: mapsOf(at(agent.source, list)).some((other, i) => i !== index && other.name === name && name !== tool.name)
      ? "Another function has this name."
      : /^[\w-]{1,64}$/.test(name) || name === tool.name
        ? ""
        : "Give a name of up to 64 letters, digits, _ and -.",
    server:
      !mcp || value.mcp_id || value.url ? "" : servers.length > 0 ? "Pick a server." : "The function needs a server.",
  };

  /** The name and description follow the picked tool until the person writes their own. */
  function pick(next: Fields, remote: RemoteTool): Fields {
    const nameOf = (listed?: RemoteTool) => listed?.name.replace(/[^\w-]/g, "_").slice(0, 64);
    setPicked(remote);
    return {
      ...next,
      name: !next.name || next.name === nameOf(picked) ? nameOf(remote) : next.name,
      description:
        !next.description || next.description === picked?.description ? remote.description : next.description,
      [schemaKey(next)]: remote.inputSchema,
    };
  }

  function edits() {
    setTried(true);
    if (errors.name || errors.server) return;
    if (index === undefined) return [append(agent, list, value)];
    // A shared function with no id goes by its name, and must still answer to the old one.
    const renamed = !tool.tool_id && name !== tool.name && same(list, [...(agent.engine ?? []), "tools"]);
    return [replace(agent, [...list, String(index)], tool, renamed ? { ...value, tool_id: tool.name } : value)];
  }

  const editing = { value, onChange };
  return (
    <Dialog title={mcp ? "MCP Tool" : "Function"} onClose={onClose}>
      <SaveForm label="Function" save={save} edits={edits} onSaved={onClose} onCancel={onClose}>
        <Text
          {...editing}
          name="name"
          label="Name"
          placeholder="lookup_order"
          error={tried || name ? errors.name : ""}
        />
        <Text {...editing} name="description" label="Description" placeholder="When the agent should call it" long />
        {mcp && (
          <McpFields
            {...editing}
            agent={agent}
            servers={servers}
            onPick={pick}
            fallback={name}
            serverError={tried ? errors.server : ""}
          />
        )}
        {(mcp || tool.type === "custom") && (
          <>
            <JsonField
              {...editing}
              name={schemaKey(value)}
              label="Parameters"
              hint="A JSON Schema of the arguments that the model fills in."
            />
            <ResponseVariables {...editing} />
          </>
        )}
      </SaveForm>
    </Dialog>
  );
}
