// Goldens, diffs and failures call a node by its id. An export's ids mean nothing to a reader, so the page shows names.
import { createContext, useContext } from "react";
import type { FlowNode } from "./types";

/** The nodes of the open agent. */
export const OpenNodes = createContext<FlowNode[]>([]);

/** An id with a time or a UUID in it, and the name that may follow it. After `id: ` it is the id that is meant. */
const madeUpId = /(?<![\w/-]|\bid: )(?=[\w/-]*(?:\d{6}|[0-9a-f]{8}-))([\w/-]+)(?: "((?:[^"\\\n]|\\.)+)")?/g;
const beforeNode = /(^|enter )$/;
const distinguishingEnd = 6;

/** Returns what puts names in place of made-up ids. The texts teach it the names of nodes that are gone. */
export function useNames(texts: string[]): (text: string) => string {
  const nodes = useContext(OpenNodes);
  const names = new Map<string, string>();
  for (const text of texts) {
    for (const { 1: id, 2: name, index } of text.matchAll(madeUpId)) {
      if (id && name && beforeNode.test(text.slice(Math.max(0, index - "enter ".length), index))) {
        names.set(id, name.trim());
      }
    }
  }
  for (const { id, name } of nodes) {
    if (name !== id) names.set(id, name.trim());
  }
  const byName = Map.groupBy(names.values(), (name) => name);

  function named(found: string, id: string, written?: string) {
    const name = names.get(id);
    if (!name) return found;
    const shown = written === undefined ? name : `"${written}"`;
    return byName.get(name)?.length === 1 ? shown : `${shown} …${id.slice(-distinguishingEnd)}`;
  }
  return (text) => text.replace(madeUpId, named);
}
