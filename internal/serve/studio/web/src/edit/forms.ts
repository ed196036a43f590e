// Reads and writes the parts of a node in whichever form its file uses:
// Retell's long one, callflow's short one, or the states of a prompt agent.
import { commonSlots, type Slot, typeOf } from "../catalog";
import { at, type Fields, fieldsOf, isFields, type Json, mapsOf, type Path, textOf } from "../json";
import type { Agent, FlowNode } from "../types";

export type Form = "long" | "short" | "state";

export const engineOf = (agent: Agent): Fields => fieldsOf(at(agent.source, agent.engine ?? []));

export function formOf(agent: Agent): Form {
  if (agent.promptAgent) return "state";
  const long = mapsOf(engineOf(agent).nodes).some((node) => node.instruction || node.display_position);
  return long ? "long" : "short";
}

/** A node's id in its file, without the component that it is used in. */
export const localId = (node: FlowNode): string => node.id.slice(node.parent ? node.parent.length + 1 : 0);

/** The flow or component that holds a node. */
export const scopeOf = (node: FlowNode): Path => node.path?.slice(0, -2) ?? [];

export const siblingsOf = (agent: Agent, node: FlowNode): FlowNode[] =>
  agent.nodes.filter((other) => other.parent === node.parent);

/** Spells a key or a type as a label. */
export const inWords = (key: string): string =>
  key
    .replace(/_ms$/, " in ms")
    .replaceAll("_", " ")
    .replace(
      /\b(url|id|sms|sip|api|mcp|kb|e164)(s?)\b/g,
      (_, letters: string, plural: string) => letters.toUpperCase() + plural,
    )
    .replace(/^./, (first) => first.toUpperCase());

export const startKey = (form: Form): string => (form === "state" ? "starting_state" : "start_node_id");

export function newId(prefix: string): string {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return `${prefix}_${[...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** Sets a field, but adds no empty one and leaves one that was empty as it is. */
export function put(fields: Fields, key: string, value: Json | undefined): Fields {
  const empty = (given: Json | undefined) => ["", "{}", "[]"].includes(textOf(given));
  if (empty(value)) return empty(fields[key]) ? fields : { ...fields, [key]: undefined };
  return value === textOf(fields[key]) ? fields : { ...fields, [key]: value };
}

export interface Line {
  text: string;
  static: boolean;
}

export function lineOf(node: Fields): Line {
  if (isFields(node.instruction)) {
    return { text: textOf(node.instruction.text), static: node.instruction.type === "static_text" };
  }
  return { text: textOf(node.say ?? node.prompt ?? node.instruction ?? node.state_prompt), static: node.say != null };
}

export function withLine(node: Fields, line: Line, form: Form): Fields {
  if (form === "state") return { ...node, state_prompt: line.text };
  if (isFields(node.instruction) || (form === "long" && node.say == null && node.prompt == null)) {
    const old = fieldsOf(node.instruction);
    const type = old.type && line.static === lineOf(node).static ? old.type : line.static ? "static_text" : "prompt";
    return { ...node, instruction: { ...old, type, text: line.text } };
  }
  if (node.instruction != null && !line.static) return { ...node, instruction: line.text };
  const [key, other] = line.static ? ["say", "prompt"] : ["prompt", "say"];
  return { ...node, instruction: undefined, [other]: undefined, [key]: line.text };
}

const targetKeys = ["to", "destination_node_id", "destination_state_name"];
const targetKey: Record<Form, string> = { short: "to", long: "destination_node_id", state: "destination_state_name" };

export function targetOf(edge: Json | undefined): string {
  return textOf(isFields(edge) ? targetKeys.map((key) => edge[key]).find(Boolean) : edge);
}

export function withTarget(edge: Fields, target: string, form: Form): Fields {
  return { ...edge, [targetKeys.find((key) => key in edge) ?? targetKey[form]]: target || undefined };
}

/** A line is the short form of equations. */
export type ConditionKind = "prompt" | "when" | "equation" | "line";

export function conditionOf(edge: Fields): { kind: ConditionKind; text: string } {
  const long = fieldsOf(edge.transition_condition);
  if (edge.when != null) return { kind: "when", text: textOf(edge.when) };
  if (edge.equation != null) return { kind: "line", text: textOf(edge.equation) };
  if (long.type === "equation" || (long.equations && !long.type)) return { kind: "equation", text: "" };
  return { kind: "prompt", text: textOf(long.prompt ?? edge.prompt ?? edge.description ?? edge.condition) };
}

export function withCondition(edge: Fields, kind: ConditionKind, text: string, form: Form): Fields {
  if (form === "state") return { ...edge, description: text };
  const same = conditionOf(edge).kind === kind;
  const bare = same
    ? edge
    : { ...edge, when: undefined, equation: undefined, prompt: undefined, transition_condition: undefined };
  if (kind === "when") return { ...bare, when: text };
  if (kind === "line") return { ...bare, equation: text };
  if (kind === "equation") {
    const equations = [{ left: "", operator: "==", right: "" }];
    return { ...bare, transition_condition: { type: "equation", operator: "&&", equations } };
  }
  if (bare.transition_condition || (form === "long" && bare.prompt == null)) {
    return { ...bare, transition_condition: { ...fieldsOf(bare.transition_condition), type: "prompt", prompt: text } };
  }
  return { ...bare, prompt: text };
}

export function newEdge(form: Form): Fields {
  return withCondition(form === "long" ? { id: newId("edge") } : {}, "prompt", "", form);
}

const keysOf = (slot: Slot) => [slot.short, slot.long].filter((key) => key !== undefined);

export const slotTarget = (node: Fields, slot: Slot): string =>
  keysOf(slot)
    .map((key) => targetOf(node[key]))
    .find(Boolean) ?? "";

/** The slots that a type of node usually has, and any other that this one uses. */
export function slotsOf(type: string, node: Fields): Slot[] {
  const usual = typeOf(type).slots ?? [];
  const unusual = (slot: Slot) => slotTarget(node, slot) && !usual.some(({ kind }) => kind === slot.kind);
  return [...usual, ...commonSlots.filter(unusual)];
}

export function withSlot(node: Fields, slot: Slot, target: string, form: Form): Fields {
  const keys = keysOf(slot);
  const fresh = (form === "long" ? keys.at(-1) : keys[0]) ?? "";
  const key = keys.find((name) => targetOf(node[name])) ?? keys.find((name) => node[name] != null) ?? fresh;
  const old = node[key];
  if (isFields(old)) return { ...node, [key]: withTarget(old, target, "long") };
  if (key === slot.short || !target) return { ...node, [key]: target || undefined };
  const transition_condition = { type: "prompt", prompt: slot.prompt };
  return { ...node, [key]: { id: newId("edge"), transition_condition, destination_node_id: target } };
}

/** A server's or a function's id, by which others refer to it. */
export const idOf = (entry: Fields): string => textOf(entry.id ?? entry.tool_id ?? entry.name);
