import { useState } from "react";
import { request, route } from "../api";
import type { Agent } from "../types";
import { Field } from "../ui";
import { Question, titleOf } from "./parts";

interface NewEvalProps {
  agent: Agent;
  scenarios: string[];
  onCreated: () => void;
  onClose: () => void;
}

export function NewEval({ agent, scenarios, onCreated, onClose }: NewEvalProps) {
  const [fields, setFields] = useState({ name: "", caller: "", judge: "", like: "" });
  const control = (name: keyof typeof fields) => ({
    value: fields[name],
    onChange: (change: { target: { value: string } }) => setFields({ ...fields, [name]: change.target.value }),
  });
  async function create() {
    const judge = fields.judge.split("\n").flatMap((line) => line.trim() || []);
    await request("POST", route("agents", agent.id, "evals"), { ...fields, judge });
    onCreated();
  }
  return (
    <Question title="New eval" action="Create" onAnswer={create} onClose={onClose}>
      <Field label="Name">
        <input autoComplete="off" {...control("name")} />
      </Field>
      <Field label="Caller" hint="Who calls, what they want and what they know.">
        <textarea placeholder="You want a refund, and have forgotten your PIN." {...control("caller")} />
      </Field>
      <Field label="What must be true of the call" hint="One statement a line. The model judges each.">
        <textarea placeholder="The agent promises no refund" {...control("judge")} />
      </Field>
      <Field label="Tool results and variables" hint="An eval runs no real tool, and fails at one that has no result.">
        <select {...control("like")}>
          <option value="">None</option>
          {scenarios.map((file) => (
            <option key={file} value={file}>
              As in {titleOf(file)}
            </option>
          ))}
        </select>
      </Field>
    </Question>
  );
}
