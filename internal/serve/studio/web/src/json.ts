// JSON as a flow file holds it. A number that JavaScript would respell, such as
// 1.10 or a 20-digit id, is kept as raw JSON.

declare global {
  interface JSON {
    rawJSON(text: string): Fields;
    isRawJSON(value: unknown): boolean;
    parse(text: string, reviver: (key: string, value: Json, context: { source?: string }) => Json): Json;
  }
}

export type Json = null | boolean | number | string | Json[] | Fields;
export type Fields = { [key: string]: Json | undefined };
export type Path = string[];

export function parse(text: string): Json {
  return JSON.parse(text, (_key: string, value: Json, { source }: { source?: string }) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}

export function isFields(value: Json | undefined): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);
}

export const fieldsOf = (value: Json | undefined): Fields => (isFields(value) ? value : {});

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

export const mapsOf = (value: Json | undefined): Fields[] => listOf(value).map(fieldsOf);

export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
}

export function at(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce((value, step) => (Array.isArray(value) ? value[Number(step)] : fieldsOf(value)[step]), root);
}

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const pretty = (value: Json | undefined): string => (value == null ? "" : JSON.stringify(value, null, 2));

/** Indents text that is JSON, and returns any other as it is. */
export function prettyText(text: string): string {
  try {
    return pretty(parse(text));
  } catch {
    return text;
  }
}
