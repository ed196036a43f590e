import { useContext, useEffect, useMemo } from "react";
import type { Json } from "../json";
import { draftsOf, OpenAgent, setDraft, useDrafts } from "./drafts";
import { type Conflict, equal, merge, type Side } from "./merge";

export interface Drafted<T> {
  /** The edits so far, on top of what the file has now. */
  value: T;
  onChange: (value: T) => void;
  unsaved: boolean;
  conflicts: Conflict[];
  resolve: (choices: Side[]) => void;
  discard: () => void;
  /** Call once this value is saved. What was typed meanwhile stays, under the key given; it says if there is any. */
  settle: (nextKey?: string) => boolean;
}

/** Edits a value of the file. Current is undefined for one that the file does not have, and blank is shown then. */
export function useDraft<T extends Json>(key: string, current: T | undefined, blank: T): Drafted<T> {
  const agentId = useContext(OpenAgent);
  const draft = useDrafts((drafts) => drafts.get(key));
  const merged = useMemo(() => {
    if (draft && current !== undefined) return merge(draft.base, draft.value, current);
    return { value: draft?.value ?? current, conflicts: [] };
  }, [draft, current]);
  const { conflicts } = merged;
  // Until a conflict is decided the draft stays apart, or typing on would merge the file's changes in twice.
  const value = ((conflicts.length > 0 ? draft?.value : merged.value) ?? blank) as T;

  const discard = () => setDraft(agentId, key, undefined);
  const unsaved = draft !== undefined && !equal(value, current);
  useEffect(() => {
    if (draft && !unsaved) discard();
  });

  return {
    value,
    unsaved,
    conflicts,
    discard,
    onChange: (next) => setDraft(agentId, key, { base: conflicts.length > 0 ? draft?.base : current, value: next }),
    resolve: (choices) =>
      setDraft(agentId, key, {
        base: current,
        value: merge(draft?.base, draft?.value, current, choices).value ?? blank,
      }),
    settle(nextKey = key) {
      const latest = draftsOf(agentId).get(key);
      const typedOn = latest !== undefined && latest !== draft && !equal(latest.value, value);
      discard();
      if (typedOn) setDraft(agentId, nextKey, { base: value, value: latest.value });
      return typedOn;
    },
  };
}
