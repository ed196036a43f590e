import { Plug, Plus } from "lucide-react";
import { type Fields, textOf } from "../json";
import type { Agent } from "../types";
import { Field } from "../ui";
import type { Save } from "../useAgent";
import { Entries, type EntryFormProps, type EntryKind } from "./Entries";
import { Fold, Text } from "./fields";
import { idOf, newId } from "./forms";
import { MapField } from "./Pairs";

const defaultTimeout = 30_000;

/** A template may stand for any part of a URL, or for all of its start. */
function isUrl(text: string): boolean {
  const filled = text
    .trim()
    .replace(/^\{\{[^{}]+\}\}/, "https://host")
    .replace(/\{\{[^{}]+\}\}/g, "1");
  return /^https?:\/\/[^\s/?#\\]\S*$/i.test(filled) && URL.canParse(filled);
}

const secondsOf = (server: Fields) => Number(textOf(server.timeout_ms ?? defaultTimeout)) / 1000;

const servers: EntryKind = {
  describe: (server) => ({ icon: Plug, title: "MCP server", note: textOf(server.url) }),
  errorsOf(value, stored, others) {
    const name = textOf(value.name).trim();
    const taken = name !== stored?.name && others.some((other) => other.name === name);
    return {
      name: taken ? "Another server has this name." : name || stored?.id ? "" : "Give the server a name.",
      url: isUrl(textOf(value.url)) ? "" : "Give a URL that starts with https:// or http://.",
      timeout: secondsOf(value) >= 1 && secondsOf(value) <= 600 ? "" : "Give from 1 to 600 seconds.",
    };
  },
  toStore(value, stored) {
    // A server with no id goes by its name, and must still answer to the old one.
    const id = value.id ?? (stored && value.name !== stored.name ? idOf(stored) : undefined);
    return { ...value, id, url: textOf(value.url).trim() };
  },
  fields: (props) => <ServerFields {...props} />,
  removal: { note: "A function or node that still uses this server will give an error when it is called." },
};

export function Servers({ agent, save }: { agent: Agent; save: Save }) {
  const blank = () => ({ id: newId("mcp"), name: undefined, url: undefined, timeout_ms: defaultTimeout });
  return (
    <Entries
      agent={agent}
      save={save}
      list={[...(agent.engine ?? []), "mcps"]}
      owner={["settings", "MCP Servers"]}
      kind={servers}
      adder={(add) => (
        <button type="button" className="quiet" onClick={() => add(blank())}>
          <Plus /> Add MCP server
        </button>
      )}
    />
  );
}

function ServerFields({ errors, tried, ...editing }: EntryFormProps) {
  const { value, onChange } = editing;
  return (
    <>
      <Text {...editing} name="name" label="Name" placeholder="Orders" error={tried || value.name ? errors.name : ""} />
      <Text
        {...editing}
        name="url"
        label="URL"
        placeholder="https://mcp.example.com/mcp"
        error={tried || value.url ? errors.url : ""}
      />
      <Field label="Timeout" hint="In seconds, from 1 to 600." error={errors.timeout}>
        <input
          type="number"
          min={1}
          max={600}
          step="any"
          value={value.timeout_ms === "" ? "" : secondsOf(value)}
          onChange={({ target }) =>
            onChange({ ...value, timeout_ms: target.value && Math.round(target.valueAsNumber * 1000) })
          }
        />
      </Field>
      <Fold title="Headers and query parameters" inUse={Boolean(value.headers ?? value.query_params)}>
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
      </Fold>
    </>
  );
}
