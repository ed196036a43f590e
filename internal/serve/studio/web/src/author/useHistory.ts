import { useReducer, useRef } from "react";
import { ApiError, request, route } from "../api";
import { editsBetween } from "../edit/edits";
import { merge } from "../edit/merge";
import type { Saved } from "../edit/save";
import { parse } from "../json";
import type { Agent } from "../types";
import type { Save } from "../useAgent";

export type Direction = "undo" | "redo";

export interface History {
  has: (direction: Direction) => boolean;
  /** Resolves with a sentence on what it did. */
  step: (direction: Direction) => Promise<string>;
}

const keptSteps = 100;

/** This page's own saves, by agent. They outlast a look at another agent. */
const stacks = new Map<string, Record<Direction, Saved[]>>();

const changed = ({ before, after }: Saved) => before.version !== after.version;

/** Returns a save whose changes can be undone, and the way to do so. */
export function useHistory(agentId: string, plainSave: Save): { save: Save; history: History } {
  const [, render] = useReducer((renders: number) => renders + 1, 0);
  const steps = stacks.get(agentId) ?? { undo: [], redo: [] };
  stacks.set(agentId, steps);

  // A step waits for the saves before it, since the last of those is the one to undo.
  const last = useRef<Promise<unknown>>(Promise.resolve());
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = last.current.then(work).finally(render);
    last.current = done.catch(() => {});
    return done;
  }

  const save: Save = (change, basis) =>
    inTurn(async () => {
      const saved = await plainSave(change, basis);
      if (changed(saved)) {
        steps.undo = [...steps.undo, saved].slice(-keptSteps);
        steps.redo = [];
      }
      return saved;
    });

  const step = (direction: Direction) =>
    inTurn(async () => {
      const earlier = steps[direction].at(-1);
      if (!earlier) return `There is nothing to ${direction}.`;
      const saved = await reverse(earlier, plainSave);
      steps[direction].pop();
      if (!changed(saved)) return "The file was changed elsewhere since, and stays as it is.";
      steps[direction === "undo" ? "redo" : "undo"].push(saved);
      const done = direction === "undo" ? "Undone." : "Redone.";
      return saved.after.version === earlier.before.version ? done : `${done} Other changes to the file are kept.`;
    });
  return { save, history: { has: (direction) => steps[direction].length > 0, step } };
}

/** Puts the very bytes back. If the file has moved on, it takes back only the values that this save changed. */
async function reverse({ before, after }: Saved, save: Save): Promise<Saved> {
  try {
    return await save({ restore: before.version, version: after.version });
  } catch (failure) {
    if (!(failure instanceof ApiError && [409, 410].includes(failure.status))) throw failure;
  }
  const now = await request<Agent>("GET", route("agents", after.id));
  if (now.numbering !== before.numbering && bringsBackAMark({ before, after }, now)) {
    throw new Error("This step holds a secret that the server forgot when it restarted, so it can't be taken back.");
  }
  return save(editsBetween(after.source, before.source), after);
}

/** Another run of the server gives the same marks to other secrets, so an old mark must not be saved. */
function bringsBackAMark({ before, after }: Saved, now: Agent): boolean {
  const old = "***(old ";
  const flagged = ({ source }: Agent) => parse(JSON.stringify(source).replaceAll("***(", old));
  return JSON.stringify(merge(flagged(after), flagged(before), now.source).value).includes(old);
}
