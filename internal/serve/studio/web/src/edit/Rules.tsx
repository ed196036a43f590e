import { Plus, X } from "lucide-react";
import { type Fields, mapsOf, textOf } from "../json";
import type { FlowNode } from "../types";
import { IconButton } from "../ui";
import type { Editing } from "./fields";
import { put } from "./forms";
import { Target } from "./Target";

/** What must hold of every call. */
export function Rules({ value, onChange, nodes }: Editing & { nodes: FlowNode[] }) {
  const rules = mapsOf(value.rules);
  const setAll = (next: Fields[]) => onChange(put(value, "rules", next));
  return (
    <div className="stack tight">
      <small className="muted">Each is proved for every call, and a save that would break one asks first.</small>
      {rules.map((rule, index) => (
        <Rule
          key={index}
          value={rule}
          number={index + 1}
          nodes={nodes}
          onChange={(next) => setAll(rules.with(index, next))}
          onRemove={() => setAll(rules.toSpliced(index, 1))}
        />
      ))}
      <button type="button" className="quiet" onClick={() => setAll([...rules, { reach: "" }])}>
        <Plus /> Add rule
      </button>
    </div>
  );
}

function Rule({
  value,
  onChange,
  number,
  nodes,
  onRemove,
}: Editing & { number: number; nodes: FlowNode[]; onRemove: () => void }) {
  const subject = value.node == null ? "reach" : "node";
  const after = [value.only_after ?? []].flat().map(textOf);
  const control = (key: string, label: string) => ({
    "aria-label": `${label} of rule ${number}`,
    className: "grow",
    value: textOf(value[key]),
    onChange: (change: { target: { value: string } }) => onChange(put(value, key, change.target.value)),
  });

  function setAfter(index: number, id: string) {
    const ids = after.toSpliced(index, 1, id).filter(Boolean);
    onChange(put(value, "only_after", ids.length > 1 ? ids : ids[0]));
  }

  const choice = { targets: nodes, idOf: (node: FlowNode) => node.id };
  return (
    <div className="box stack tight">
      <div className="row">
        <input {...control("name", "Name")} placeholder="A name, if you like" />
        <IconButton icon={X} label={`Remove rule ${number}`} onClick={onRemove} />
      </div>
      <Target
        {...choice}
        label="A call reaches"
        name={`Node of rule ${number}`}
        none="Pick a node"
        id={textOf(value[subject])}
        onChange={(id) => onChange({ ...value, [subject]: id })}
      />
      {[...after, ""].map((id, index) => (
        <Target
          {...choice}
          key={index}
          label={index === 0 ? "only after" : "and after"}
          name={`Earlier node ${index + 1} of rule ${number}`}
          none="–"
          id={id}
          onChange={(next) => setAfter(index, next)}
        />
      ))}
      <label className="row target">
        <span>only if</span>
        <input
          {...control("only_if", "Condition")}
          className="grow code"
          placeholder='verified == "true"'
          spellCheck={false}
        />
      </label>
      <label className="row target">
        <span>at most</span>
        <input
          {...control("at_most", "Limit")}
          type="number"
          min={0}
          max={100}
          placeholder="any number of times"
          onChange={({ target }) => onChange(put(value, "at_most", target.value && target.valueAsNumber))}
        />
      </label>
    </div>
  );
}
