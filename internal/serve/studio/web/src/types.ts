// What the Go handlers send.
import type { Fields, Json, Path } from "./json";

export interface Overview {
  agents: {
    id: string;
    file: string;
    version: string;
    kind: string;
    nodes: number;
    errors: number;
    warnings: number;
  }[];
  model: boolean;
  numbering: string;
}

export interface Problem {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  node: string;
  message: string;
}

export interface FlowNode {
  id: string;
  name: string;
  type: string;
  parent?: string;
  summary: string;
  static?: boolean;
  start?: boolean;
  global?: string;
  /** The conditions on which a global node returns. */
  back?: FlowEdge[];
  tools?: string[];
  notes?: { kind: "sets" | "keys" | "heard" | "transfer" | "swap"; text: string }[];
  position?: { x: number; y: number };
  /** Absent for a node that another file holds. */
  path?: Path;
}

export interface FlowEdge {
  key: string;
  kind: string;
  from: string;
  to: string;
  label: string;
}

export interface Agent {
  id: string;
  file: string;
  version: string;
  /** Changes when the server restarts, and gives the secrets other numbers. */
  numbering: string;
  promptAgent: boolean;
  broken: boolean;
  /** The file does not parse. The page sets this, and keeps the source and the graph that it had. */
  unreadable?: boolean;
  source: Json;
  /** Where the flow is inside its export. Absent if the file cannot be read. */
  engine?: Path;
  nodes: FlowNode[];
  edges: FlowEdge[];
  problems: Problem[];
  /** Variables that the flow reads and nothing in it sets. */
  inputs: string[];
}

/** Sets a value in the flow's file, or removes it if there is none. */
export interface Edit {
  path: Path;
  value?: Json;
}

export interface Step {
  kind: string;
  id?: number;
  node: string;
  name?: string;
  text?: string;
  edge?: { kind: string; key: string };
  why?: string;
  ms?: number;
  /** The place to go back to, to answer again. */
  back?: number;
}

export interface Trace {
  steps: Step[];
  /** The variables before the first step. */
  variables: Record<string, string>;
}

export interface Coverage {
  covered: string[];
  missing: string[];
  /** Counts the tools that fail in no scenario. */
  missingFailures: number;
  unreachable: { nodes: number; edges: number };
  over_budget: boolean;
}

export interface RemoteTool {
  name: string;
  description?: string;
  inputSchema?: Fields;
}
