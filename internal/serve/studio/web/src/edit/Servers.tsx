import { Pencil, Plug, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Fields, mapsOf, textOf } from "../json";
import type { Agent } from "../types";
import { Field, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { append } from "./edits";
import { MapField, Remove, replace, SaveForm, Text } from "./fields";
import { engineOf, idOf, newId } from "./forms";

const defaultSeconds = 30;

/** A template may stand for any part of a URL, or for all of its start. */
function isUrl(text: string): boolean {
  const filled = text
    .trim()
    .replace(/^\{\{[^{}]+\}\}/, "https://host")
    .replace(/\{\{[^{}]+\}\}/g, "1");
  return /^https?:\/\/[^\s/?#\\]\S*$/i.test(filled) && URL.canParse(filled);
}

interface Open {
  index?: number;
  server: Fields;
}

export function Servers({ agent, save }: { agent: Agent; save: Save }) {
  const [open, setOpen] = useState<Open>();
  const [removing, setRemoving] = useState<Required<Open>>();
  const servers = mapsOf(engineOf(agent).mcps);
  const list = [...(agent.engine ?? []), "mcps"];
  const form = open && (
    <ServerForm key={open.index} {...open} agent={agent} save={save} onClose={() => setOpen(undefined)} />
  );
  return (
    <div className="stack tight">
      {servers.map((server, index) => {
        const name = textOf(server.name ?? server.id);
        return open?.index === index ? (
          form
        ) : (
          <div key={`${name} ${index}`} className="box row">
            <Plug />
            <span className="grow">
              <strong className="clip">{name}</strong>
              <small className="muted clip">{textOf(server.url)}</small>
            </span>
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setOpen({ index, server })} />
            <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving({ index, server })} />
          </div>
        );
      })}
      {open && !(open.index !== undefined && open.index < servers.length) ? (
        form
      ) : (
        <button type="button" className="quiet" onClick={() => setOpen({ server: { id: newId("mcp") } })}>
          <Plus /> Add MCP server
        </button>
      )}
      {removing && (
        <Remove
          name={textOf(removing.server.name ?? removing.server.id)}
          note="A function or node that still uses this server will give an error when it is called."
          save={save}
          edits={() => [replace(agent, [...list, String(removing.index)], removing.server, undefined)]}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </div>
  );
}

function ServerForm({ agent, save, index, server, onClose }: Open & { agent: Agent; save: Save; onClose: () => void }) {
  const firstSeconds = String(server.timeout_ms == null ? defaultSeconds : Number(textOf(server.timeout_ms)) / 1000);
  const [value, onChange] = useState(server);
  const [seconds, setSeconds] = useState(firstSeconds);
  const [tried, setTried] = useState(false);
  const [name, url] = [textOf(value.name).trim(), textOf(value.url).trim()];
  const taken = mapsOf(engineOf(agent).mcps).some(
    (other, i) => i !== index && name !== server.name && other.name === name,
  );
  const errors = {
    name: taken
      ? "Another server has this name."
      : !name && (index === undefined || !server.id)
        ? "Give the server a name."
        : "",
    url: isUrl(url) ? "" : "Give a URL that starts with https:// or http://.",
    timeout: Number(seconds) >= 1 && Number(seconds) <= 600 ? "" : "Give from 1 to 600 seconds.",
  };

  function edits() {
    setTried(true);
    if (Object.values(errors).some(Boolean)) return;
    const timeout_ms =
      index !== undefined && seconds === firstSeconds ? server.timeout_ms : Math.round(Number(seconds) * 1000);
    // A server with no id goes by its name, and must still answer to the old one.
    const id = server.id ?? (name === server.name ? undefined : idOf(server));
    const saved = { id, name: undefined, ...value, url, timeout_ms };
    const list = [...(agent.engine ?? []), "mcps"];
    return [index === undefined ? append(agent, list, saved) : replace(agent, [...list, String(index)], server, saved)];
  }

  const editing = { value, onChange };
  return (
    <div className="box" ref={focusFirst}>
      <SaveForm label="MCP server" save={save} edits={edits} onSaved={onClose} onCancel={onClose}>
        <Text {...editing} name="name" label="Name" placeholder="Orders" error={tried || taken ? errors.name : ""} />
        <Text
          {...editing}
          name="url"
          label="URL"
          placeholder="https://mcp.example.com/mcp"
          error={tried || url ? errors.url : ""}
        />
        <Field label="Timeout" hint="In seconds, from 1 to 600." error={errors.timeout}>
          <input
            type="number"
            min={1}
            max={600}
            step="any"
            value={seconds}
            onChange={(change) => setSeconds(change.target.value)}
          />
        </Field>
        <details open={Boolean(server.headers ?? server.query_params)}>
          <summary>Headers and query parameters</summary>
          <div className="stack">
            <MapField
              {...editing}
              name="headers"
              label="Headers"
              noun="header"
              example={["Authorization", "Bearer {{mcp_token}}"]}
            />
            <MapField {...editing} name="query_params" label="Query parameters" noun="query parameter" />
            <small className="muted">
              Keep a token out of the file with a variable such as {"{{mcp_token}}"}. One that is in the file shows as
              ***(1) and stays as it is.
            </small>
          </div>
        </details>
      </SaveForm>
    </div>
  );
}

function focusFirst(element: HTMLElement | null) {
  element?.querySelector("input")?.focus();
}
