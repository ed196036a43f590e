import { ApiError, request, route } from "../api";
import type { ChangeImpact } from "../calls/types";
import type { Agent, Edit, Problem } from "../types";
import { applied, editsBetween } from "./edits";
import { type Conflict, merge, type Side } from "./merge";

/** Edits of the parsed file or, over one version, its whole text as typed or an earlier version put back. */
export type Change =
  Edit[] | { text: string; version: string; numbering: string } | { restore: string; version: string };

/** The file just before a save, and after it. */
export interface Saved {
  before: Agent;
  after: Agent;
}

/** What a change would do. */
export interface Review {
  problems: Problem[];
  /** The flow would no longer run. */
  refused: boolean;
  rules: string[];
  notInRetell: string[];
  diff: {
    summary: string;
    changes: {
      node: string;
      name: string;
      heading: string;
      pieces: { fate: "kept" | "removed" | "added"; text: string }[];
    }[];
    unreachable: string[];
  } | null;
  impact: ChangeImpact | null;
}

export type Question = { review: Review } | { conflicts: Conflict[] };

/** The person has turned a save down. It has no message, so that no form shows it as an error. */
export class Declined extends Error {}

type Versioned = Pick<Agent, "version" | "numbering">;

export const isSameVersion = (a: Versioned, b: Versioned): boolean =>
  a.version === b.version && a.numbering === b.numbering;

export const bodyOf = (agent: Agent, change: Change) =>
  Array.isArray(change) ? { version: agent.version, numbering: agent.numbering, edits: change } : change;

interface Saver {
  /** Fetches the file as it is now. */
  reload: () => Promise<Agent>;
  /** Resolves with the choices for any conflicts, or rejects with Declined. */
  ask: (question: Question) => Promise<Side[]>;
}

const mostTries = 3;

/** Saves a change that was made on basis, on top of whatever the file has become since. */
export async function saveOnto(latest: Agent, basis: Agent, change: Change, saver: Saver): Promise<Saved> {
  for (let before = latest, tries = 1; ; tries++) {
    const rebased = Array.isArray(change) ? await rebase(change, basis, before, saver) : change;
    try {
      return { before, after: await send(before, rebased, saver) };
    } catch (failure) {
      if (!(failure instanceof ApiError && failure.status === 409)) throw failure;
      before = await saver.reload();
      if (!Array.isArray(change) || tries === mostTries) throw failure;
    }
  }
}

async function rebase(edits: Edit[], basis: Agent, latest: Agent, { ask }: Saver): Promise<Edit[]> {
  if (isSameVersion(basis, latest)) return edits;
  const mine = applied(basis.source, edits);
  const { conflicts } = merge(basis.source, mine, latest.source);
  const choices = conflicts.length > 0 ? await ask({ conflicts }) : [];
  return editsBetween(latest.source, merge(basis.source, mine, latest.source, choices).value);
}

async function send(agent: Agent, change: Change, { ask }: Saver): Promise<Agent> {
  const url = route("agents", agent.id);
  const reply = await request<Agent | { question: Review }>("PATCH", url, { ...bodyOf(agent, change), ask: true });
  if (!("question" in reply)) return reply;
  await ask({ review: reply.question });
  return request<Agent>("PATCH", url, bodyOf(agent, change));
}
