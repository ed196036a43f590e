import { ArrowUp, Plus, X } from "lucide-react";
import { useState } from "react";
import { fieldsOf, type Json, textOf } from "../json";
import { IconButton } from "../ui";
import type { Editing } from "./fields";
import { put } from "./forms";
import { useTyped } from "./useTyped";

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
          <PairValue
            aria-label={`Value of ${noun} ${index + 1}`}
            placeholder={example[1]}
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

interface PairValueProps {
  "aria-label": string;
  placeholder: string;
  value: string;
  onChange: (change: { target: { value: string } }) => void;
}

/** An input would drop the line breaks of a value that has some. */
function PairValue(props: PairValueProps) {
  return props.value.includes("\n") ? (
    <textarea {...props} className="grow" />
  ) : (
    <input {...props} spellCheck={false} autoComplete="off" />
  );
}

const rowsOf = (map: Json | undefined): Row[] =>
  Object.entries(fieldsOf(map)).map(([key, text]) => [key, textOf(text)]);

/** A map as rows. A value that is not text stays as it is until it is edited. */
export function MapField({
  value,
  onChange,
  name,
  ...pairs
}: Editing & Omit<PairsProps, "rows" | "onChange"> & { name: string }) {
  const [rows, setRows] = useTyped(value[name], rowsOf);
  function change(next: Row[]) {
    const old = fieldsOf(value[name]);
    const entries = next
      .filter(([key]) => key.trim())
      .map(([key, text]) => [key.trim(), Object.hasOwn(old, key) && text === textOf(old[key]) ? old[key] : text]);
    const changed = put(value, name, Object.fromEntries(entries));
    setRows(next, changed[name]);
    onChange(changed);
  }
  return <Pairs {...pairs} rows={rows} onChange={change} />;
}
