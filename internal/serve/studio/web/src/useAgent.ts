import { useCallback, useEffect, useRef, useState } from "react";
import { ApiError, messageOf, request, route } from "./api";
import type { Side } from "./edit/merge";
import type { Asking } from "./edit/SaveQuestion";
import { type Change, Declined, type Question, type Saved, saveOnto } from "./edit/save";
import type { Agent, Overview } from "./types";

/**
 * Saves run one after another. Edits are taken to be made on basis, by default the agent of the same
 * render, and are merged with whatever has changed since. A question that is turned down rejects with Declined.
 */
export type Save = (change: Change, basis?: Agent) => Promise<Saved>;

/** Follows an agent's file, and saves changes to it. */
export function useAgent(id: string, overview: Overview) {
  const [agent, setAgent] = useState<Agent>();
  const [error, setError] = useState("");
  const [asking, setAsking] = useState<Asking>();
  const latest = useRef<Agent>(undefined);
  // Loads wait their turn too, so that a slow one cannot bring back what a save has replaced.
  const { enqueue, waiting } = useQueue();

  const show = useCallback((next: Agent) => {
    latest.current = keptInView(latest.current, next);
    setAgent(latest.current);
    setError("");
    return latest.current;
  }, []);
  const reload = async () => show(await request<Agent>("GET", route("agents", id)));

  const { version } = overview.agents.find((other) => other.id === id) ?? {};
  const stale = error !== "" || !agent || version !== agent.version || overview.numbering !== agent.numbering;
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each new overview, and no oftener
  useEffect(() => {
    if (!stale || waiting.current > 0) return;
    enqueue(reload).catch((failure) => {
      if (failure instanceof ApiError && failure.status !== 0) setError(messageOf(failure));
    });
  }, [overview]);

  const ask = (question: Question) =>
    new Promise<Side[]>((onAnswer, reject) =>
      setAsking({ question, onAnswer, onDecline: () => reject(new Declined()) }),
    ).finally(() => setAsking(undefined));

  const save: Save = (change, basis = agent) =>
    enqueue(async () => {
      const now = latest.current ?? (await reload());
      const saved = await saveOnto(now, basis ?? now, change, { reload, ask });
      return { before: saved.before, after: show(saved.after) };
    });
  return { agent, error, save, asking };
}

/** While the file does not parse, as in the middle of an edit elsewhere, its last graph and forms stay. */
function keptInView(last: Agent | undefined, next: Agent): Agent {
  if (next.source !== null) return next;
  const { version, numbering, problems } = next;
  return { ...(last ?? next), version, numbering, problems, broken: true, unreadable: true };
}

function useQueue() {
  const last = useRef<Promise<unknown>>(Promise.resolve());
  const waiting = useRef(0);
  function enqueue<T>(work: () => Promise<T>): Promise<T> {
    waiting.current++;
    const done = last.current.then(work).finally(() => waiting.current--);
    last.current = done.catch(() => {});
    return done;
  }
  return { enqueue, waiting };
}
