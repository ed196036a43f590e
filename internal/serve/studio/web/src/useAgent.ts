import { useCallback, useEffect, useState } from "react";
import { ApiError, messageOf, request, route } from "./api";
import type { Agent, Edit, Overview } from "./types";

export type Save = (edits: Edit[]) => Promise<void>;

/** Follows an agent's file, and saves edits against the version on show. */
export function useAgent(id: string, overview: Overview) {
  const [agent, setAgent] = useState<Agent>();
  const [error, setError] = useState("");

  const load = useCallback(async () => {
    try {
      setAgent(await request<Agent>("GET", route("agents", id)));
      setError("");
    } catch (failure) {
      if (failure instanceof ApiError && failure.status !== 0) setError(messageOf(failure));
    }
  }, [id]);

  const stale = error !== "" || !agent || overview.agents.find((other) => other.id === id)?.version !== agent.version;
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each new overview, and no oftener
  useEffect(() => {
    if (stale) void load();
  }, [overview, load]);

  const save: Save = async (edits) => {
    try {
      setAgent(await request<Agent>("PATCH", route("agents", id), { version: agent?.version, edits }));
    } catch (failure) {
      if (failure instanceof ApiError && failure.status === 409) await load();
      throw failure;
    }
  };
  return { agent, error, save };
}
