// Edits as the server applies them, and the edits that lead from one source to another.
import { at, fieldsOf, isFields, type Json, type Path } from "../json";
import type { Agent, Edit } from "../types";
import { equal, isOrdered } from "./merge";

type Value = Json | undefined;

/** Adds an item to a list that the file may not have yet. */
export function append(agent: Agent, list: Path, item: Json): Edit {
  const items = at(agent.source, list);
  return Array.isArray(items) ? { path: [...list, String(items.length)], value: item } : { path: list, value: [item] };
}

export const applied = (source: Value, edits: Edit[]): Value =>
  edits.reduce((root, { path, value }) => withValue(root, path, value), source);

function withValue(root: Value, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  const child = withValue(at(root, [step]), rest, value);
  if (!Array.isArray(root)) return { ...fieldsOf(root), [step]: child };
  return root.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
}

export function editsBetween(from: Value, to: Value, path: Path = []): Edit[] {
  if (equal(from, to, path.at(-1))) return [];
  const within = (step: string) => editsBetween(at(from, [step]), at(to, [step]), [...path, step]);
  if (isFields(from) && isFields(to) && !isOrdered(path.at(-1))) return Object.keys({ ...from, ...to }).flatMap(within);
  if (!Array.isArray(from) || !Array.isArray(to)) return [{ path, value: to }];
  // The server tells an item that was removed from one that was edited, and keeps the comments of the rest.
  const shifts = to.length < from.length || (to.length > from.length && !equal(from, to.slice(0, from.length)));
  return shifts ? [{ path, value: to }] : to.flatMap((_, index) => within(String(index)));
}
