import { useState } from "react";
import { count, Field } from "../ui";
import { Question, titleOf } from "./parts";
import { Changes } from "./ScenarioFailure";
import type { Scenario } from "./types";

export function Rename(props: { file: string; onRename: (name: string) => Promise<unknown>; onClose: () => void }) {
  const old = titleOf(props.file);
  const [name, setName] = useState(old);
  const rename = async () => name !== old && props.onRename(name);
  return (
    <Question title={`Rename ${old}`} action="Rename" onAnswer={rename} onClose={props.onClose}>
      <Field label="Name" hint="Its golden is renamed with it.">
        <input
          autoComplete="off"
          value={name}
          onFocus={(focus) => focus.target.select()}
          onChange={(change) => setName(change.target.value)}
        />
      </Field>
    </Question>
  );
}

export function Delete(props: { file: string; onDelete: () => Promise<unknown>; onClose: () => void }) {
  return (
    <Question
      title={`Delete ${titleOf(props.file)}?`}
      action="Delete"
      danger
      onAnswer={props.onDelete}
      onClose={props.onClose}
    >
      <p>
        <code>{props.file}</code> and its golden are removed from the disk.
      </p>
    </Question>
  );
}

interface AcceptAllProps {
  scenarios: Scenario[];
  onAccept: (scenarios: Scenario[]) => Promise<unknown>;
  onClose: () => void;
}

export function AcceptAll({ scenarios, onAccept, onClose }: AcceptAllProps) {
  const isRerouted = (scenario: Scenario) => Boolean(scenario.accept?.edits.length);
  const rerouted = scenarios.filter(isRerouted);
  return (
    <Question
      title={`Accept ${count(scenarios.length, "scenario")}?`}
      action="Accept all"
      onAnswer={() => onAccept(scenarios)}
      onClose={onClose}
    >
      <p>
        Their goldens will say what the flow does now.
        {rerouted.length > 0 && ` The script of ${rerouted.length} of them changes too.`}
      </p>
      <div className="stack tight">
        {[...rerouted, ...scenarios.filter((scenario) => !isRerouted(scenario))].map((scenario) => (
          <details key={scenario.file} open={isRerouted(scenario)}>
            <summary>{titleOf(scenario.file)}</summary>
            {scenario.accept && <Changes accept={scenario.accept} />}
          </details>
        ))}
      </div>
    </Question>
  );
}
