import { useState } from "react";
import { type Fields, fieldsOf, isFields, type Json, listOf, parse, textOf } from "../json";
import { Field, Form, selectInPanel } from "../ui";
import { isText } from "./stored";
import { useTyped } from "./typed";
import type { Choice } from "./types";

/** Types what was typed as the schema asks, and leaves the checking to the server. */
function asSchemaAsks(text: string, schema: Fields): Json {
  try {
    return schema.type === undefined || textOf(schema.type).includes("string") ? text : parse(text);
  } catch {
    return text;
  }
}

const isPairs = (value: unknown): value is [string, string][] =>
  Array.isArray(value) && value.every((pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isText));

interface ArgumentsProps {
  slot: string;
  choice: Choice;
  onSubmit: (values: Fields) => void;
  onCancel?: () => void;
}

/** What the person, as the model, fills in for a tool, an extraction or an edge. */
export function Arguments({ slot, choice, onSubmit, onCancel }: ArgumentsProps) {
  const [entries, setEntries] = useTyped(`${slot} ${choice.name}`, isPairs, []);
  const [free, setFree] = useTyped(`${slot} ${choice.name} as JSON`, isText, "{}");
  const [tried, setTried] = useState(false);
  const texts = new Map(entries);
  const properties = Object.entries(fieldsOf(choice.parameters.properties));
  // An extraction may find nothing.
  const required = choice.kind === "extract" ? [] : listOf(choice.parameters.required);
  const isMissing = (name: string) => required.includes(name) && !texts.get(name)?.trim();
  const unnamed = asSchemaAsks(free, { type: "object" });

  function submit() {
    setTried(true);
    if (!isFields(unnamed) || properties.some(([name]) => isMissing(name))) return;
    const given = properties.flatMap(([name, schema]) => {
      const text = texts.get(name);
      return text ? [[name, asSchemaAsks(text, fieldsOf(schema))]] : [];
    });
    onSubmit({ ...unnamed, ...Object.fromEntries(given) });
  }

  return (
    <Form className="stack tight" onSubmit={submit}>
      <h2>
        {choice.kind === "extract" ? "What does the model extract?" : `Arguments for ${choice.tool ?? choice.to}`}
      </h2>
      {properties.map(([name, value], index) => {
        const schema = fieldsOf(value);
        const options = schema.type === "boolean" ? [true, false] : listOf(schema.enum);
        const control = {
          ref: index === 0 ? selectInPanel : undefined,
          value: texts.get(name) ?? "",
          onChange: (change: { target: { value: string } }) => setEntries([...texts.set(name, change.target.value)]),
        };
        return (
          <Field
            key={name}
            label={required.includes(name) ? `${name} *` : name}
            error={tried && isMissing(name) ? "This argument is required." : ""}
          >
            {options.length > 0 ? (
              <select {...control}>
                {["", ...options.map(textOf)].map((option) => (
                  <option key={option}>{option}</option>
                ))}
              </select>
            ) : (
              <input {...control} autoComplete="off" placeholder={textOf(schema.description)} />
            )}
          </Field>
        );
      })}
      {properties.length === 0 && (
        <Field label="As a JSON object" error={isFields(unnamed) ? "" : "This is not a JSON object."}>
          <textarea
            ref={selectInPanel}
            className="code"
            value={free}
            onChange={(change) => setFree(change.target.value)}
          />
        </Field>
      )}
      <div className="row">
        <button type="submit" className="primary grow">
          Continue
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Back
          </button>
        )}
      </div>
    </Form>
  );
}
