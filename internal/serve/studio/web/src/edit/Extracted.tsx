import { Plus, X } from "lucide-react";
import { type Fields, mapsOf, textOf } from "../json";
import { IconButton } from "../ui";
import { ListField, type Named } from "./fields";
import { put } from "./forms";

const types = ["string", "number", "integer", "boolean", "enum"];

/** The variables that the model is to find in what the caller said. */
export function Extracted({ value, onChange, name: key, label }: Named) {
  const variables = mapsOf(value[key]);
  const setAll = (next: Fields[]) => onChange({ ...value, [key]: next });
  return (
    <fieldset className="stack tight">
      <legend>{label}</legend>
      {variables.map((variable, index) => {
        const set = (next: Fields) => setAll(variables.with(index, next));
        const control = (part: string, noun: string) => ({
          "aria-label": `${noun} of variable ${index + 1}`,
          value: textOf(variable[part]),
          onChange: (change: { target: { value: string } }) => set(put(variable, part, change.target.value)),
        });
        const type = textOf(variable.type) || (variable.choices ? "enum" : "string");
        return (
          <div key={index} className="box stack tight">
            <div className="row pair">
              <input {...control("name", "Name")} placeholder="order_id" spellCheck={false} />
              <select {...control("type", "Type")} value={type}>
                {[...new Set([...types, type])].map((one) => (
                  <option key={one}>{one}</option>
                ))}
              </select>
              <IconButton
                icon={X}
                label={`Remove variable ${index + 1}`}
                onClick={() => setAll(variables.toSpliced(index, 1))}
              />
            </div>
            <textarea {...control("description", "Description")} className="short" placeholder="The order number" />
            {(type === "enum" || variable.choices) && (
              <ListField
                value={variable}
                onChange={set}
                name="choices"
                label={`Choices of variable ${index + 1}`}
                hint="A list, or a template that gives one, such as {{slots}}."
              />
            )}
          </div>
        );
      })}
      <button type="button" className="quiet" onClick={() => setAll([...variables, { name: "", type: "string" }])}>
        <Plus /> Add variable
      </button>
    </fieldset>
  );
}
