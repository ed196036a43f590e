import type { Coverage, Step } from "../types";

/** What the graph lights up: the path of a call, or the coverage of the scenarios. */
export interface Highlight {
  current?: string;
  nodes: Set<string>;
  edges: Set<string>;
  /** Set for coverage: the edges that no scenario takes. */
  missing?: Set<string>;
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
