import type { Agent, Coverage, Step } from "../types";

/** A number on the graph. A click lists the calls behind it. */
export interface Figure {
  text: string;
  /** Says in full what is counted. */
  title: string;
  onClick: () => void;
}

export interface Traffic extends Figure {
  /** From 0 to 1, against the busiest edge. */
  weight: number;
}

export interface Mark extends Figure {
  kind: "hangups" | "loops" | "failures" | "slow";
}

/** A version of the flow as it is drawn. */
export type Drawing = Pick<Agent, "nodes" | "edges" | "promptAgent">;

/** What the graph lights up: the path of a call, the coverage of the scenarios, or the traffic of many calls. */
export interface Highlight {
  current?: string;
  nodes: Set<string>;
  edges: Set<string>;
  /** Set for coverage: the edges that no scenario takes. */
  missing?: Set<string>;
  /** Set for the chart, by the key of each edge that a call took. */
  traffic?: Map<string, Traffic>;
  /** By node. */
  marks?: Map<string, Mark[]>;
  /** Another version of the flow, which is drawn in place of the file's and cannot be edited. */
  version?: Drawing;
}

export const unlit: Highlight = { nodes: new Set(), edges: new Set() };

export function pathOf(steps: Step[]): Highlight {
  const entered = steps.filter((step) => step.kind === "entered");
  return {
    current: entered.at(-1)?.node,
    nodes: new Set(entered.map((step) => step.node)),
    edges: new Set(entered.map((step) => step.edge?.key ?? "")),
  };
}

export function coverageOf(coverage: Coverage, steps: Step[]): Highlight {
  return { nodes: pathOf(steps).nodes, edges: new Set(coverage.covered), missing: new Set(coverage.missing) };
}
