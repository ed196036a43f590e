import { useState } from "react";
import { request, route } from "../api";
import { Question, titleOf } from "../tests/parts";
import { Field, Options } from "../ui";
import type { Call } from "./types";

interface SaveCallProps {
  call: Call;
  /** Gets the lines in which the golden differs from the call, which are seldom any. */
  onSaved: (differs: string) => void;
  onClose: () => void;
}

/** Writes a test call as a scenario and its golden. */
export function SaveCall({ call, onSaved, onClose }: SaveCallProps) {
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [replace, setReplace] = useState(false);

  async function save() {
    const body = { name: name.trim(), description, replace };
    const saved = await request<{ differs?: string }>("POST", route("calls", call.id, "scenario"), body);
    onSaved(saved.differs ?? "");
  }

  return (
    <Question title="Save as scenario" action="Save" onAnswer={save} onClose={onClose}>
      {call.origin && (
        <Options
          label="Where it goes"
          value={replace}
          onChange={setReplace}
          options={[
            { value: false, label: "As a new scenario" },
            { value: true, label: "In place of the old one" },
          ]}
        />
      )}
      {replace ? (
        <p>
          <code>{titleOf(call.origin ?? "")}</code> gets this call. It keeps its description and its claims, such as{" "}
          <code>not_visited</code>, but not its comments.
        </p>
      ) : (
        <Field label="Name" hint="Leave it empty to name it after the node where the call stands.">
          <input autoComplete="off" value={name} onChange={(change) => setName(change.target.value)} />
        </Field>
      )}
      <Field label="What it tests">
        <input
          autoComplete="off"
          placeholder="Optional"
          value={description}
          onChange={(change) => setDescription(change.target.value)}
        />
      </Field>
    </Question>
  );
}
