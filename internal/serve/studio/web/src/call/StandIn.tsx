// With no model, a prompt's line is the node's id and variables in brackets, which is what a golden holds.
import type { FlowNode } from "../types";

const token = /([^\s=]+)(?:=("(?:[^"\\]|\\.)*"|\S*))?/g;

export function isStandIn(text: string, node: string): boolean {
  return text === `[${node}]` || (text.startsWith(`[${node} `) && text.endsWith("]"));
}

function unquoted(value: string): string {
  try {
    return value.startsWith('"') ? String(JSON.parse(value)) : value;
  } catch {
    return value; // Go has escapes that JSON lacks
  }
}

/** Shows such a line as the node's name and its prompt, with the variables filled in. */
export function StandIn({ text, node }: { text: string; node: FlowNode }) {
  const values = new Map<string, string>();
  let occasion = "";
  for (const [, name = "", value] of text.slice(node.id.length + 1, -1).matchAll(token)) {
    if (value === undefined) occasion = name;
    else if (value !== "(unset)") values.set(name, unquoted(value));
  }
  const prompt = node.summary.replace(/\{\{\s*([^\s|}]+)[^}]*\}\}/g, (whole, name) => values.get(name) ?? whole);
  const said =
    occasion === "reminder"
      ? "Prompts the silent caller."
      : occasion === "voicemail"
        ? "Leaves the message for a machine."
        : occasion
          ? `Says a line to go with ${occasion}.`
          : prompt;
  return (
    <p className="bubble stand-in" title={`A model would word this line. The golden has ${text}`}>
      <span className="unseen">Agent: </span>
      <small className="clip">{node.name}</small>
      <span className="lines-3">{said || "Says something."}</span>
    </p>
  );
}
