import { useState } from "react";
import { type Fields, textOf } from "../json";
import type { Agent, RemoteTool } from "../types";
import { Field } from "../ui";
import { type Editing, Text } from "./fields";
import { idOf, put } from "./forms";
import { useToolListing } from "./useToolListing";

interface McpProps extends Editing {
  agent: Agent;
  servers: Fields[];
  /** What a tool brings with it when it is picked. */
  onPick: (value: Fields, tool: RemoteTool) => Fields;
  /** The tool's name where none is given. */
  fallback?: string;
  /** Contact the server only once the field is used: to look at a node is not to ask for that. */
  patient?: boolean;
  serverError?: string;
  toolError?: string;
}

/** The server and the tool on it, for an MCP function or an MCP node. */
export function McpFields({
  agent,
  servers,
  value,
  onChange,
  onPick,
  fallback,
  patient,
  serverError,
  toolError,
}: McpProps) {
  const [typing, setTyping] = useState(false);
  const [wanted, setWanted] = useState(!patient || !value.mcp_tool_name);
  const id = textOf(value.mcp_id);
  const name = textOf(value.mcp_tool_name);
  const server = servers.find((other) => idOf(other) === id) ?? servers.find((other) => other.name === id);
  const listing = useToolListing(agent.id, wanted ? server : undefined);
  const { tools } = listing;
  const unlisted = listing.error !== undefined || listing.needs.length > 0;
  const listed = tools?.find((tool) => tool.name === name);
  const typed = typing || !server || unlisted;

  return (
    <>
      <Field
        label="MCP server"
        error={serverError}
        hint={value.url && !id ? `It calls ${textOf(value.url)}.` : undefined}
      >
        <select
          value={server ? idOf(server) : id}
          onChange={(change) => onChange(put(value, "mcp_id", change.target.value))}
        >
          {!server && (
            <option value={id}>
              {servers.length === 0
                ? "Add a server under MCP Servers first."
                : id
                  ? `${id} (not configured)`
                  : "Pick a server"}
            </option>
          )}
          {servers.map((other) => (
            <option key={idOf(other)} value={idOf(other)}>
              {textOf(other.name ?? other.id)}
            </option>
          ))}
        </select>
      </Field>
      <div className="stack tight">
        {typed ? (
          <Text
            value={value}
            onChange={onChange}
            name="mcp_tool_name"
            label="Tool name on the server"
            placeholder={fallback}
            error={toolError}
            hint={fallback === undefined ? undefined : "It defaults to the function's name."}
          />
        ) : (
          <Field label="Tool name on the server" hint={listed?.description} error={toolError}>
            <select
              onFocus={() => setWanted(true)}
              value={listed ? `tool:${name}` : ""}
              onChange={(change) => {
                const tool = tools?.find((other) => `tool:${other.name}` === change.target.value);
                if (tool) onChange(onPick({ ...value, mcp_tool_name: tool.name }, tool));
                else setTyping(change.target.value === "type");
              }}
            >
              {!listed && (
                <option value="">
                  {!tools ? name || "Listing the tools…" : name ? `${name} (not listed)` : "Pick a tool"}
                </option>
              )}
              {tools?.map((tool) => (
                <option key={tool.name} value={`tool:${tool.name}`}>
                  {tool.name}
                </option>
              ))}
              <option value="type">Type a name</option>
            </select>
          </Field>
        )}
        {unlisted && <Unlisted {...listing} />}
        {typing && tools && (
          <button type="button" className="quiet" onClick={() => setTyping(false)}>
            Pick from the list
          </button>
        )}
      </div>
    </>
  );
}

/** Why there is no list, and the variables with which there might be one. */
function Unlisted({ error, needs, retry }: ReturnType<typeof useToolListing>) {
  const [given, setGiven] = useState<Record<string, string>>({});
  return (
    <div className="notice stack tight" role="alert">
      <strong>{error ? "Couldn't list this server's tools" : "To list this server's tools, give its variables"}</strong>
      <small>{error ?? "They are used for the list alone, and are not saved."}</small>
      {needs.map((name) => (
        <Field key={name} label={name}>
          <input
            type="password"
            autoComplete="off"
            value={given[name] ?? ""}
            onChange={(change) => setGiven({ ...given, [name]: change.target.value })}
            onKeyDown={(key) => {
              if (key.key !== "Enter") return;
              key.preventDefault();
              retry(given);
            }}
          />
        </Field>
      ))}
      <div className="row">
        <button type="button" onClick={() => retry(given)}>
          {error ? "Try again" : "List the tools"}
        </button>
      </div>
    </div>
  );
}
