import { ArrowUp, Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api";
import { at, type Fields, fieldsOf, isFields, type Json, type Path, parse, pretty, same, textOf } from "../json";
import type { Agent, Edit } from "../types";
import { Alert, Dialog, Field, Form, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { put } from "./forms";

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
      {long ? <textarea {...control} /> : <input {...control} autoComplete="off" spellCheck={false} />}
    </Field>
  );
}

export type Row = [name: string, value: string];

interface PairsProps {
  label: string;
  noun: string;
  rows: Row[];
  example?: Row;
  /** The rows can be put in another order. */
  ordered?: boolean;
  onChange: (rows: Row[]) => void;
}

export function Pairs({ label, noun, rows, example = ["Name", "Value"], ordered, onChange }: PairsProps) {
  const [added, setAdded] = useState(-1);
  const repeated = (name: string) => name !== "" && rows.filter(([other]) => other === name).length > 1;
  return (
    <fieldset className="stack tight">
      <legend>{label}</legend>
      {rows.map(([name, value], index) => (
        <div key={index} className="row pair">
          <input
            aria-label={`Name of ${noun} ${index + 1}`}
            aria-invalid={repeated(name) || (name === "" && value !== "")}
            // biome-ignore lint/a11y/noAutofocus: the person has just asked for this row
            autoFocus={index === added}
            placeholder={example[0]}
            spellCheck={false}
            value={name}
            onChange={(change) => onChange(rows.with(index, [change.target.value, value]))}
          />
          <input
            aria-label={`Value of ${noun} ${index + 1}`}
            placeholder={example[1]}
            spellCheck={false}
            autoComplete="off"
            value={value}
            onChange={(change) => onChange(rows.with(index, [name, change.target.value]))}
          />
          {ordered && rows.length > 1 && (
            <IconButton
              icon={ArrowUp}
              label={`Move ${noun} ${index + 1} up`}
              disabled={index === 0}
              onClick={() => onChange(rows.toSpliced(index, 1).toSpliced(index - 1, 0, [name, value]))}
            />
          )}
          <IconButton
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      {rows.some(([name]) => repeated(name)) && <small className="invalid">Give each name once.</small>}
      <button
        type="button"
        className="quiet"
        onClick={() => {
          setAdded(rows.length);
          onChange([...rows, ["", ""]]);
        }}
      >
        <Plus /> Add {noun}
      </button>
    </fieldset>
  );
}

/** Pairs for a map in the file. A value that is left alone keeps its type. */
export function MapField(props: Editing & Omit<PairsProps, "rows" | "onChange"> & { name: string }) {
  const { value, onChange, name, ...pairs } = props;
  const [first] = useState(fieldsOf(value[name]));
  const [rows, setRows] = useState(Object.entries(first).map(([key, entry]): Row => [key, textOf(entry)]));
  function change(next: Row[]) {
    setRows(next);
    const entries = next
      .filter(([key]) => key.trim())
      .map(([key, text]) => [key.trim(), key in first && text === textOf(first[key]) ? first[key] : text]);
    onChange(put(value, name, Object.fromEntries(entries)));
  }
  return <Pairs {...pairs} rows={rows} onChange={change} />;
}

/** A list of short texts, typed with commas between them. */
export function ListField({ value, onChange, name, label, hint }: Named) {
  const saved = value[name];
  const [typed, setTyped] = useState<{ text: string; of: Json | undefined }>();
  const written = Array.isArray(saved) ? saved.map(textOf).join(", ") : textOf(saved);
  function change(text: string) {
    const items = text.split(",").flatMap((item) => item.trim() || []);
    const next = put(value, name, /^\s*\{\{[^{}]*\}\}\s*$/.test(text) ? text.trim() : items);
    setTyped({ text, of: next[name] });
    onChange(next);
  }
  return (
    <Field label={label} hint={hint}>
      <input
        autoComplete="off"
        spellCheck={false}
        placeholder="one, another"
        value={typed && same(typed.of, saved) ? typed.text : written}
        onChange={(event) => change(event.target.value)}
      />
    </Field>
  );
}

/** A JSON object, typed as text. */
export function JsonField({
  value,
  onChange,
  name,
  label,
  hint,
}: Editing & { name: string; label: string; hint: string }) {
  const [draft, setDraft] = useState<{ text: string; of: Json | undefined; error: string }>();
  const current = draft && same(draft.of, value[name]) ? draft : { text: pretty(value[name]), error: "" };
  function change(text: string) {
    try {
      const parsed = text.trim() ? parse(text) : undefined;
      if (parsed !== undefined && !isFields(parsed)) throw new Error("It must be an object, between { and }.");
      setDraft({ text, of: parsed, error: "" });
      onChange({ ...value, [name]: parsed });
    } catch (error) {
      setDraft({ text, of: value[name], error: error instanceof Error ? error.message : "This is not JSON." });
    }
  }
  return (
    <Field label={label} hint={hint} error={current.error}>
      <textarea
        className="code"
        spellCheck={false}
        value={current.text}
        onChange={(event) => change(event.target.value)}
      />
    </Field>
  );
}

/** Replaces what a form was opened on, unless the file has something else there by now. */
export function replace(agent: Agent, path: Path, base: Json | undefined, value: Json | undefined): Edit {
  if (!same(at(agent.source, path), base)) {
    throw new Error("This was changed on disk after you began, so nothing was saved. Cancel to see it as it is now.");
  }
  return { path, value };
}

interface SaveFormProps {
  label: string;
  save: Save;
  /** Returns nothing while a field is wrong. */
  edits: () => Edit[] | undefined;
  onSaved: () => void;
  onCancel: () => void;
  action?: string;
  /** Nothing has changed yet. */
  idle?: boolean;
  children: ReactNode;
}

export function SaveForm({ label, save, edits, onSaved, onCancel, action = "Save", idle, children }: SaveFormProps) {
  const { busy, error, run } = useAction();
  async function submit(form: HTMLFormElement) {
    const wanted = edits();
    if (!wanted || form.querySelector('[aria-invalid="true"]')) return;
    await save(wanted);
    onSaved();
  }
  return (
    <Form label={label} onSubmit={(form) => run(() => submit(form))}>
      {children}
      <footer className="actions stack tight" hidden={idle}>
        <Alert>{error}</Alert>
        <div className="row">
          <button type="submit" className={action === "Remove" ? "danger" : "primary"} aria-busy={busy}>
            {action}
          </button>
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        </div>
      </footer>
    </Form>
  );
}

/** Asks before something is taken out of the file. */
export function Remove(props: {
  name: string;
  note: string;
  save: Save;
  edits: () => Edit[];
  onClose: (removed: boolean) => void;
}) {
  const { name, note, save, edits, onClose } = props;
  return (
    <Dialog title={`Remove ${name}?`} onClose={() => onClose(false)}>
      <SaveForm
        label="Remove"
        action="Remove"
        save={save}
        edits={edits}
        onSaved={() => onClose(true)}
        onCancel={() => onClose(false)}
      >
        <p>{note}</p>
      </SaveForm>
    </Dialog>
  );
}
