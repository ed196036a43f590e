// The table of node and tool types. The server has it from package nodes, and nothing here repeats it.
import type { Json } from "./json";

export interface TypeField {
  key: string;
  kind: string;
  help: string;
  /** A field with no label is seldom set. */
  label?: string;
  default?: Json;
  choices?: string[];
  parts?: TypeField[];
  /** What Retell's form needs where the field is left out. */
  retellNeeds?: Json;
}

/** An edge that has a key of its own. Retell's form carries a fixed prompt. */
export interface Slot {
  kind: string;
  label: string;
  when: string;
  short?: string;
  long?: string;
  prompt?: string;
}

export interface NodeType {
  name: string;
  role: "talks" | "decides" | "acts" | "listens" | "ends";
  line: "" | "instruction" | "message" | "announcement";
  fields?: TypeField[];
  slots?: Slot[];
  /** The hue is a class that sets --hue. */
  look: { label: string; icon: string; hue: string };
}

interface Table {
  nodes: NodeType[];
  defaultNode: string;
  commonSlots: Slot[];
  tools: { name: string; fields: TypeField[] }[];
  everyTool: TypeField[];
  globalSetting: TypeField;
  flowSettings: { title: string; fields: TypeField[] }[];
}

const table: Table = await (await fetch("/studio/assets/types.json")).json();

export const {
  nodes: nodeTypes,
  defaultNode,
  commonSlots,
  tools: toolTypes,
  everyTool: everyToolFields,
  globalSetting,
  flowSettings,
} = table;

export const allSlots: Slot[] = [...commonSlots, ...nodeTypes.flatMap((type) => type.slots ?? [])];

export const isKnown = (name: string): boolean => nodeTypes.some((type) => type.name === name);

/** An unknown type gets a stand-in, so that its node can be seen and mended. */
export function typeOf(name: string): NodeType {
  const look = { label: name, icon: "", hue: "red" };
  const standIn: NodeType = { name, role: "acts", line: "announcement", slots: commonSlots, look };
  return nodeTypes.find((type) => type.name === name) ?? standIn;
}

export const fieldOfKind = (name: string, kind: string): TypeField | undefined =>
  typeOf(name).fields?.find((field) => field.kind === kind);

export const runsComponent = (name: string): boolean => fieldOfKind(name, "component_ref") !== undefined;
