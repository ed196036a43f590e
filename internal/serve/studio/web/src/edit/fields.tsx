// The controls of plain values.
import { type ReactNode, useState } from "react";
import { type Fields, isFields, type Json, parse, pretty, textOf } from "../json";
import { Field } from "../ui";
import { put } from "./forms";
import { useTyped } from "./useTyped";

/** What each part of a form gets: the object under edit, and a way to change it. */
export interface Editing {
  value: Fields;
  onChange: (value: Fields) => void;
}

export interface Named extends Editing {
  name: string;
  label: string;
  hint: string;
}

interface TextProps extends Editing {
  name: string;
  label: string;
  hint?: string;
  error?: string;
  placeholder?: string;
  long?: boolean;
  code?: boolean;
}

export function Text({ value, onChange, name, label, hint, error, placeholder, long, code }: TextProps) {
  const control = {
    value: textOf(value[name]),
    placeholder,
    className: code ? "code" : undefined,
    onChange: (change: { target: { value: string } }) => onChange(put(value, name, change.target.value)),
  };
  return (
    <Field label={label} hint={hint} error={error}>
      {long || control.value.includes("\n") ? (
        <textarea {...control} />
      ) : (
        <input {...control} autoComplete="off" spellCheck={false} />
      )}
    </Field>
  );
}

export function NumberField({ value, onChange, name, label, hint, fallback }: Named & { fallback: string }) {
  return (
    <Field label={label} hint={hint}>
      <input
        type="number"
        step="any"
        placeholder={fallback}
        value={textOf(value[name])}
        onChange={({ target }) => onChange(put(value, name, target.value === "" ? undefined : target.valueAsNumber))}
      />
    </Field>
  );
}

export function Switch({ value, onChange, name, label, hint, fallback = false }: Named & { fallback?: boolean }) {
  const given = textOf(value[name]).toLowerCase();
  return (
    <label className="row" title={hint}>
      <input
        type="checkbox"
        checked={given ? ["true", "yes", "on"].includes(given) : fallback}
        onChange={(change) => onChange(put(value, name, change.target.checked))}
      />
      {label}
    </label>
  );
}

type Option = [value: string, label: string];

export function Choice({
  value,
  onChange,
  name,
  label,
  hint,
  none,
  options,
}: Named & { none: string; options: Option[] }) {
  const chosen = textOf(value[name]);
  const listed = options.some(([option]) => option === chosen);
  const shown: Option[] = [["", none], ...(listed || !chosen ? [] : [[chosen, chosen] as Option]), ...options];
  return (
    <Field label={label} hint={hint}>
      <select value={chosen} onChange={(change) => onChange(put(value, name, change.target.value))}>
        {shown.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** A list of short texts, typed with commas between them. */
export function ListField({ value, onChange, name, label, hint }: Named) {
  const [typed, setTyped] = useTyped(value[name], (list) => [list ?? []].flat().map(textOf).join(", "));
  function change(text: string) {
    const items = text.split(",").flatMap((item) => item.trim() || []);
    const next = put(value, name, /^\s*\{\{[^{}]*\}\}\s*$/.test(text) ? text.trim() : items);
    setTyped(text, next[name]);
    onChange(next);
  }
  return (
    <Field label={label} hint={hint}>
      <input
        autoComplete="off"
        spellCheck={false}
        placeholder="one, another"
        value={typed}
        onChange={(event) => change(event.target.value)}
      />
    </Field>
  );
}

/** What JSON must be: an object, a list, or anything, in which case a bare word is text. */
type Shape = "object" | "list" | "any";

function readJson(text: string, shape: Shape): { parsed?: Json; error?: string } {
  if (!text.trim()) return {};
  try {
    const parsed = parse(text);
    if (shape === "object" && !isFields(parsed)) return { error: "It must be an object, between { and }." };
    if (shape === "list" && !Array.isArray(parsed)) return { error: "It must be a list, between [ and ]." };
    return { parsed };
  } catch (error) {
    if (shape === "any" && !/^\s*(\[|\{(?!\{))/.test(text)) return { parsed: text };
    return { error: error instanceof Error ? error.message : "This is not JSON." };
  }
}

/** A value typed as JSON. Text that is not JSON yet goes into the draft as it is, and keeps the form from being saved. */
export function JsonField({
  value,
  onChange,
  name,
  label,
  hint,
  shape,
  example,
}: Named & { shape: Shape; example?: string }) {
  const [typed, setTyped] = useTyped(value[name], (given) => (typeof given === "string" ? given : pretty(given)));
  function change(text: string) {
    const { parsed, error } = readJson(text, shape);
    const next = error ? text : parsed;
    setTyped(text, next);
    onChange({ ...value, [name]: next });
  }
  return (
    <Field label={label} hint={hint} error={readJson(typed, shape).error}>
      <textarea
        className="code short"
        placeholder={example}
        spellCheck={false}
        value={typed}
        onChange={(event) => change(event.target.value)}
      />
    </Field>
  );
}

/** Fields that are seldom needed. It starts open if they are in use, and never closes by itself. */
export function Fold({
  title,
  note,
  inUse,
  children,
}: {
  title: string;
  note?: string;
  inUse?: boolean;
  children: ReactNode;
}) {
  const [open] = useState(inUse);
  return (
    <details open={open}>
      <summary>
        <strong>{title}</strong> <span className="muted">{note}</span>
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
