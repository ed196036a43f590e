// With no model, a prompt's line is the node's id and variables in brackets, which is what a golden holds.
import type { FlowNode } from "../types";

// A variable's name may hold spaces.
const variable = / ([^=]+)=("(?:[^"\\]|\\.)*"|\S*)/g;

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

function filledIn(prompt: string, variables: string): string {
  const values = new Map<string, string>();
  for (const [, name = "", value = ""] of variables.matchAll(variable)) {
    if (value !== "(unset)") values.set(name, unquoted(value));
  }
  return prompt.replace(/\{\{([^|{}]+)[^{}]*\}\}/g, (whole, name: string) => values.get(name.trim()) ?? whole);
}

function purposeOf(occasion: string): string {
  if (occasion === "reminder") return "Prompts the silent caller.";
  return occasion === "voicemail" ? "Leaves the message for a machine." : `Says a line to go with ${occasion}.`;
}

/** Shows such a line as the node's name and its prompt, with the variables filled in. */
export function StandIn({ text, node }: { text: string; node: FlowNode }) {
  const rest = text.slice(node.id.length + 1, -1);
  const occasion = ["reminder", "voicemail", ...(node.tools ?? [])].find((word) => `${rest} `.startsWith(` ${word} `));
  return (
    <p className="bubble stand-in" title={`A model would word this line. The golden has ${text}`}>
      <span className="unseen">Agent: </span>
      <small className="clip">{node.name}</small>
      <span className="lines-3">
        {(occasion ? purposeOf(occasion) : filledIn(node.summary, rest)) || "Says something."}
      </span>
    </p>
  );
}
