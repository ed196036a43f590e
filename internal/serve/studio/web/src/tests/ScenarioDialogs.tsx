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

/** What accepting changes, without the lines round it. One change to a flow is often the same in many scenarios. */
function gistOf({ accept }: Scenario): string {
  return JSON.stringify([accept?.edits, [...new Set(accept?.diff.split("\n").filter((line) => /^[+-]/.test(line)))]]);
}

const mostOpen = 10;

export function AcceptAll({ scenarios, onAccept, onClose }: AcceptAllProps) {
  const isRerouted = (scenario: Scenario) => Boolean(scenario.accept?.edits.length);
  const rerouted = scenarios.filter(isRerouted);
  const groups = [...Map.groupBy([...rerouted, ...scenarios.filter((each) => !isRerouted(each))], gistOf).values()];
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
      {groups.map(
        ([first, ...alike], index) =>
          first?.accept && (
            <details key={first.file} open={index < mostOpen || isRerouted(first)}>
              <summary title={alike.map((each) => titleOf(each.file)).join("\n")}>
                {titleOf(first.file)}
                {alike.length > 0 && <span className="muted"> and {alike.length} more with the same change</span>}
              </summary>
              <Changes accept={first.accept} />
            </details>
          ),
      )}
    </Question>
  );
}
