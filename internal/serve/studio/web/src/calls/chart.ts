import { type Highlight, type Mark, type Traffic, unlit } from "../graph/highlight";
import type { Agent } from "../types";
import type { CallList, Counted } from "./types";
import { brief, callCount, share } from "./words";

export const markKinds: Mark["kind"][] = ["hangups", "failures", "loops", "slow"];

const deeds: Record<Counted["kind"], string> = {
  edge: "went",
  hangups: "hung up at",
  failures: "had a tool fail at",
  loops: "came round again to",
  slow: "had a slow turn at",
};

/** Says what the calls at a spot did, such as "hung up at Ask". A spot is KIND:PLACE. */
export function describe(agent: Agent, spot: string): string {
  const [, kind = "", at = ""] = spot.match(/^(\w+):(.*)$/s) ?? [];
  const nameOf = (id: string) => agent.nodes.find((node) => node.id === id)?.name ?? id;
  if (kind !== "edge") return `${deeds[kind as Counted["kind"]] ?? "were at"} ${nameOf(at)}`;
  const edge = agent.edges.find(({ key }) => key === at);
  if (edge) return `went from ${nameOf(edge.from)} to ${nameOf(edge.to)}`;
  const node = nameOf(at.replace(/#[^#]*$/, ""));
  return at.endsWith("#global") ? `jumped to ${node}` : `went on from ${node}`;
}

/** Puts the figures of a list on the graph. */
export function chartOf(agent: Agent, list: CallList, onSpot: (spot: string) => void): Highlight {
  if (list.figures.length === 0) return unlit;
  const traffic = new Map<string, Traffic>();
  const marks = new Map<string, Mark[]>();
  const figureOf = ({ kind, at, calls }: Counted) => ({
    text: brief(calls),
    title: `${callCount(calls)} (${share(calls, list.picked)}) ${describe(agent, `${kind}:${at}`)}`,
    onClick: () => onSpot(`${kind}:${at}`),
  });
  const edges = list.figures.filter(({ kind }) => kind === "edge");
  const busiest = Math.max(...edges.map(({ calls }) => calls));
  for (const edge of edges) traffic.set(edge.at, { ...figureOf(edge), weight: edge.calls / busiest });
  for (const kind of markKinds) {
    for (const figure of list.figures.filter((each) => each.kind === kind)) {
      marks.set(figure.at, [...(marks.get(figure.at) ?? []), { ...figureOf(figure), kind }]);
    }
  }
  return { ...unlit, traffic, marks };
}
