// Unsaved edits. They may hold a secret that has just been typed, so they are
// kept in the tab's own storage, and only until they are saved or discarded.
import { createContext, useContext, useSyncExternalStore } from "react";
import { type Json, parse } from "../json";

/** What a form began with, if there was anything, and what has been made of that. */
export interface Draft {
  base?: Json;
  value: Json;
}

type Drafts = ReadonlyMap<string, Draft>;

/** The id of the agent whose drafts are meant. */
export const OpenAgent = createContext("");

const storageItem = "callflow-drafts";
const storageVersion = 1;
const storageDelay = 300;
const none: Drafts = new Map();

const byAgent = read();
const listeners = new Set<() => void>();
let pendingWrite: number | undefined;

function read(): Map<string, Drafts> {
  try {
    const stored = parse(sessionStorage.getItem(storageItem) ?? "{}") as unknown as {
      version?: number;
      agents: [string, [string, Draft][]][];
    };
    return new Map(stored.version === storageVersion ? stored.agents.map(([id, drafts]) => [id, new Map(drafts)]) : []);
  } catch {
    return new Map();
  }
}

function write() {
  clearTimeout(pendingWrite);
  const agents = [...byAgent].map(([id, drafts]) => [id, [...drafts]]);
  try {
    sessionStorage.removeItem(storageItem);
    if (agents.length > 0) sessionStorage.setItem(storageItem, JSON.stringify({ version: storageVersion, agents }));
  } catch {
    // The storage is full. The drafts are still here, and leaving the page asks first.
  }
}

// A page cannot tell a reload, which keeps the drafts, from its tab being closed.
addEventListener("beforeunload", (leaving) => {
  write();
  if (byAgent.size > 0) leaving.preventDefault();
});
addEventListener("pagehide", write);

export const draftsOf = (agentId: string): Drafts => byAgent.get(agentId) ?? none;

export function setDraft(agentId: string, key: string, draft: Draft | undefined) {
  const drafts = new Map(draftsOf(agentId));
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  if (drafts.size > 0) byAgent.set(agentId, drafts);
  else byAgent.delete(agentId);
  clearTimeout(pendingWrite);
  if (draft) pendingWrite = setTimeout(write, storageDelay);
  else write();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Follows something about the open agent's drafts. */
export function useDrafts<T>(pick: (drafts: Drafts) => T): T {
  const agentId = useContext(OpenAgent);
  return useSyncExternalStore(subscribe, () => pick(draftsOf(agentId)));
}

/** A key is its parts, each ended by a line break, so that the key of a node starts those of its functions. */
export const draftKey = (...parts: string[]): string => parts.map((part) => `${part}\n`).join("");

export const partsOf = (key: string): string[] => key.split("\n").slice(0, -1);

/** The keys that start with these parts. */
export const keysUnder = (drafts: Drafts, ...parts: string[]): string[] =>
  [...drafts.keys()].filter((key) => key.startsWith(draftKey(...parts)));
