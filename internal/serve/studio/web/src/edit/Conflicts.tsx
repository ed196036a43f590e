import { GitMerge } from "lucide-react";
import { useId, useState } from "react";
import { pretty } from "../json";
import type { Conflict, Side } from "./merge";

const sides: [Side, string][] = [
  ["mine", "Mine"],
  ["theirs", "In the file"],
];

/** Has the person pick a side wherever both have changed the same thing. */
export function Conflicts({ conflicts, onMerge }: { conflicts: Conflict[]; onMerge: (choices: Side[]) => void }) {
  const group = useId();
  const [chosen, setChosen] = useState<Record<string, Side>>({});
  const keys = conflicts.map(({ place }, index) => `${index} ${place}`);
  const choices = keys.map((key) => chosen[key] ?? "mine");
  return (
    <div className="conflicts stack tight" role="alert">
      <p>
        <strong>The file has changed where you have.</strong> Pick what to keep. All else is merged.
      </p>
      {conflicts.map((conflict, index) => (
        <fieldset key={keys[index]}>
          <legend className="clip">{conflict.place.join(" › ")}</legend>
          {sides.map(([side, label]) => (
            <label key={side}>
              <input
                type="radio"
                name={`${group}-${index}`}
                checked={choices[index] === side}
                onChange={() => setChosen({ ...chosen, [keys[index] ?? ""]: side })}
              />
              <strong>{label}</strong>
              <Shown value={conflict[side]} />
            </label>
          ))}
        </fieldset>
      ))}
      <div className="row">
        <button type="button" className="primary" onClick={() => onMerge(choices)}>
          <GitMerge /> Merge
        </button>
      </div>
    </div>
  );
}

function Shown({ value }: { value: Conflict[Side] }) {
  if (value === undefined || (Array.isArray(value) && value.length === 0)) return <pre className="muted">removed</pre>;
  return <pre>{typeof value === "string" ? value : pretty(value)}</pre>;
}
