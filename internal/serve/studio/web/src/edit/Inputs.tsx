import { Plus, X } from "lucide-react";
import { type Fields, isFields, type Json, textOf } from "../json";
import { IconButton } from "../ui";
import { type Editing, ListField, Switch, Text } from "./fields";
import { put } from "./forms";
import { useTyped } from "./useTyped";

type Input = [name: string, given: Json];

/** Inputs may be a map, or a list of names and maps. */
const inputsOf = (inputs: Json | undefined): Input[] =>
  [inputs ?? []]
    .flat()
    .flatMap((entry) => (isFields(entry) ? (Object.entries(entry) as Input[]) : [[textOf(entry), {}]]));

/** An input's description or its values may stand for all of it. */
function detailsOf(given: Json): Fields {
  if (Array.isArray(given)) return { values: given };
  return isFields(given) ? given : put({}, "description", textOf(given));
}

/** The variables that the host gives a call. Undeclared are those that the flow reads without listing them. */
export function Inputs({ value, onChange, undeclared }: Editing & { undeclared: string[] }) {
  const [inputs, setInputs] = useTyped(value.inputs, inputsOf);
  const missing = undeclared.filter((name) => !inputs.some(([listed]) => listed === name));

  function setAll(next: Input[]) {
    const changed = put(value, "inputs", Object.fromEntries(next.filter(([name]) => name)));
    setInputs(next, changed.inputs);
    onChange(changed);
  }

  return (
    <div className="stack tight">
      <small className="muted">Once there is one, the check reports every other variable that nothing sets.</small>
      {inputs.map(([name, given], index) => {
        const details = {
          value: detailsOf(given),
          onChange: (next: Fields) => setAll(inputs.with(index, [name, next])),
        };
        return (
          <fieldset key={index} className="box stack tight" aria-label={`Input ${index + 1}`}>
            <div className="row">
              <input
                className="grow"
                aria-label={`Name of input ${index + 1}`}
                aria-invalid={inputs.findIndex(([other]) => other === name) < index}
                placeholder="tier"
                spellCheck={false}
                value={name}
                onChange={(change) => setAll(inputs.with(index, [change.target.value, given]))}
              />
              <Switch {...details} name="optional" label="Optional" hint="A call may start without it." />
              <IconButton
                icon={X}
                label={`Remove input ${index + 1}`}
                onClick={() => setAll(inputs.toSpliced(index, 1))}
              />
            </div>
            <Text {...details} name="description" label="Description" />
            <div className="row halves">
              <ListField {...details} name="values" label="Possible values" hint="" />
              <Text {...details} name="example" label="Example" />
            </div>
          </fieldset>
        );
      })}
      <div className="row wrap">
        {["", ...missing].map((name) => (
          <button key={name} type="button" className="quiet" onClick={() => setAll([...inputs, [name, {}]])}>
            <Plus /> Add {name || "input"}
          </button>
        ))}
      </div>
    </div>
  );
}
