// Three-way merging of a flow's values: what was begun on, what was made of it here, and what the file has by now.
import { diffArrays } from "diff";
import { type Fields, fieldsOf, isFields, type Json, listOf, same, textOf } from "../json";

type Value = Json | undefined;

export type Side = "mine" | "theirs";

/** A place that both sides have changed, each in its own way. */
export interface Conflict {
  place: string[];
  mine: Value;
  theirs: Value;
}

type Decide = (conflict: Conflict) => Value;

/** Choices go with the conflicts, in order. Where there is none, mine stands. */
export function merge(base: Value, mine: Value, theirs: Value, choices: Side[] = []) {
  const conflicts: Conflict[] = [];
  const value = mergeValues(base, mine, theirs, [], (conflict) => {
    conflicts.push(conflict);
    return conflict[choices[conflicts.length - 1] ?? "mine"];
  });
  return { value, conflicts };
}

const keysOf = (fields: Fields) => Object.keys(fields).filter((key) => fields[key] !== undefined);

/** Assignments run in the order of their keys. No other map's order means anything. */
export const isOrdered = (key?: string): boolean => key === "set" || key === "compute";

export function equal(a: Value, b: Value, key?: string): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (!isFields(a) || !isFields(b) || isOrdered(key)) return a === b || same(a, b);
  const keys = keysOf(a);
  return keys.length === keysOf(b).length && keys.every((inner) => equal(a[inner], b[inner], inner));
}

function mergeValues(base: Value, mine: Value, theirs: Value, place: string[], decide: Decide): Value {
  const key = place.at(-1);
  if (equal(theirs, base, key)) return mine;
  if (equal(mine, base, key) || equal(mine, theirs, key)) return theirs;
  if (isFields(mine) && isFields(theirs)) return mergeMaps(fieldsOf(base), mine, theirs, place, decide);
  // A list that loses its last item leaves the file.
  if ([base, mine, theirs].every((side) => side === undefined || Array.isArray(side))) {
    return mergeLists(listOf(base), listOf(mine), listOf(theirs), place, decide);
  }
  if (typeof base === "string" && typeof mine === "string" && typeof theirs === "string") {
    return mergeLines(base, mine, theirs, place, decide);
  }
  return decide({ place, mine, theirs });
}

function mergeMaps(base: Fields, mine: Fields, theirs: Fields, place: string[], decide: Decide): Fields {
  const keys = mergeOrder(keysOf(base), keysOf(mine), keysOf(theirs));
  return Object.fromEntries(
    keys.map((key) => [key, mergeValues(base[key], mine[key], theirs[key], [...place, key], decide)]),
  );
}

/** Every key of either side, in my order if I have changed it, and else in theirs. */
function mergeOrder(base: string[], mine: string[], theirs: string[]): string[] {
  const inBoth = new Set(base).intersection(new Set(mine));
  const shared = (keys: string[]) => keys.filter((key) => inBoth.has(key));
  return [...new Set(same(shared(base), shared(mine)) ? [...theirs, ...mine] : [...mine, ...theirs])];
}

const identityOf = (item: Json) => textOf(fieldsOf(item).id ?? fieldsOf(item).tool_id ?? fieldsOf(item).name);

function byIdentity(items: Json[]): Map<string, Json> | undefined {
  const named = new Map(items.map((item) => [identityOf(item), item]));
  return named.size === items.length && !named.has("") ? named : undefined;
}

function mergeLists(base: Json[], mine: Json[], theirs: Json[], place: string[], decide: Decide): Json[] {
  const [old, ours, others] = [base, mine, theirs].map(byIdentity);
  if (old && ours && others) {
    return mergeOrder([...old.keys()], [...ours.keys()], [...others.keys()])
      .map((id) => mergeValues(old.get(id), ours.get(id), others.get(id), [...place, id], decide))
      .filter((item) => item !== undefined);
  }
  return mergeRuns(base, mine, theirs, (was, mine, theirs, start) => {
    if (was.length === 0) return [...theirs, ...mine];
    if (was.length !== mine.length || was.length !== theirs.length) return listOf(decide({ place, mine, theirs }));
    return was.map((item, i) => mergeValues(item, mine[i], theirs[i], [...place, `${start + i + 1}`], decide) ?? null);
  });
}

function mergeLines(base: string, mine: string, theirs: string, place: string[], decide: Decide): string {
  const lines = mergeRuns(base.split("\n"), mine.split("\n"), theirs.split("\n"), (_, mine, theirs, start) => {
    const joined = (run: string[]) => (run.length > 0 ? run.join("\n") : undefined);
    const at = base.includes("\n") ? [...place, `line ${start + 1}`] : place;
    const chosen = decide({ place: at, mine: joined(mine), theirs: joined(theirs) });
    return chosen === undefined ? [] : [textOf(chosen)];
  });
  return lines.join("\n");
}

/** One side's items in the place of the base's from start up to end. */
interface Hunk<T> {
  side: Side;
  start: number;
  end: number;
  items: T[];
}

/** Past this many changed lines, as when a file is reformatted, finding them would freeze the page. */
export const maxEditLength = 2000;

function hunksOf<T extends Json>(base: T[], changed: T[], side: Side): Hunk<T>[] {
  const parts = diffArrays(base, changed, { comparator: (a, b) => equal(a, b), maxEditLength });
  if (!parts) return [{ side, start: 0, end: base.length, items: changed }];
  const hunks: Hunk<T>[] = [];
  let position = 0;
  let open: Hunk<T> | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { side, start: position, end: position, items: [] };
      hunks.push(open);
    }
    if (!added) position += value.length;
    if (open && added) open.items = open.items.concat(value);
    if (open) open.end = position;
  }
  return hunks;
}

/** Takes each side's changes. Where they overlap, clash says what stands there. */
function mergeRuns<T extends Json>(
  base: T[],
  mine: T[],
  theirs: T[],
  clash: (base: T[], mine: T[], theirs: T[], start: number) => T[],
): T[] {
  const hunks = [...hunksOf(base, mine, "mine"), ...hunksOf(base, theirs, "theirs")];
  hunks.sort((a, b) => a.start - b.start || a.end - b.end);
  const runs: T[][] = [];
  let done = 0;
  for (const { start, end, members } of overlapping(hunks)) {
    const was = base.slice(start, end);
    const madeBy = (side: Side) =>
      members
        .filter((hunk) => hunk.side === side)
        .reduceRight((run, hunk) => run.toSpliced(hunk.start - start, hunk.end - hunk.start, ...hunk.items), was);
    const [ours, others] = [madeBy("mine"), madeBy("theirs")];
    runs.push(base.slice(done, start));
    if (equal(others, was) || equal(others, ours)) runs.push(ours);
    else runs.push(equal(ours, was) ? others : clash(was, ours, others, start));
    done = end;
  }
  return ([] as T[]).concat(...runs, base.slice(done));
}

function overlapping<T>(sorted: Hunk<T>[]) {
  const groups: { start: number; end: number; members: Hunk<T>[] }[] = [];
  for (const hunk of sorted) {
    const last = groups.at(-1);
    if (last && (hunk.start < last.end || (hunk.start === last.start && hunk.end === last.end))) {
      last.end = Math.max(last.end, hunk.end);
      last.members.push(hunk);
    } else groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
  }
  return groups;
}
