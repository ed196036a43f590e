import { ArrowUp, Plus, X } from "lucide-react";
import { type Fields, fieldsOf, mapsOf, textOf } from "../json";
import type { FlowNode } from "../types";
import { IconButton } from "../ui";
import type { Editing } from "./fields";
import {
  type ConditionKind,
  conditionOf,
  type Form,
  newEdge,
  put,
  slotsOf,
  slotTarget,
  targetOf,
  withCondition,
  withSlot,
  withTarget,
} from "./forms";
import { Target } from "./Target";

interface EdgesProps extends Editing {
  type: string;
  form: Form;
  /** The nodes that an edge may lead to. */
  targets: FlowNode[];
}

const examples = {
  prompt: "The caller gave an order number",
  when: 'status == "shipped" && total > 100',
  line: '{{status}} == "paid" && {{email}} exists',
};

export function Edges({ value, onChange, type, form, targets }: EdgesProps) {
  const edges = mapsOf(value.edges);
  const setEdges = (next: Fields[]) => onChange(put(value, "edges", next));
  return (
    <fieldset className="edges stack tight">
      <legend>Edges</legend>
      {edges.map((edge, index) => {
        const { kind, text } = conditionOf(edge);
        const set = (next: Fields) => setEdges(edges.with(index, next));
        return (
          <div key={index} className="box stack tight">
            <div className="row">
              <select
                className="grow"
                aria-label={`Kind of edge ${index + 1}`}
                disabled={form === "state"}
                value={kind}
                onChange={(change) => set(withCondition(edge, change.target.value as ConditionKind, text, form))}
              >
                <ConditionKinds form={form} kind={kind} />
              </select>
              <IconButton
                icon={ArrowUp}
                label={`Move edge ${index + 1} up`}
                disabled={index === 0}
                onClick={() => setEdges(edges.toSpliced(index, 1).toSpliced(index - 1, 0, edge))}
              />
              <IconButton
                icon={X}
                label={`Remove edge ${index + 1}`}
                onClick={() => setEdges(edges.toSpliced(index, 1))}
              />
            </div>
            <Condition name={`Condition of edge ${index + 1}`} value={edge} form={form} onChange={set} />
            <Target
              label="Go to"
              name={`Target of edge ${index + 1}`}
              id={targetOf(edge)}
              targets={targets}
              onChange={(id) => set(withTarget(edge, id, form))}
            />
          </div>
        );
      })}
      <button type="button" className="quiet" onClick={() => setEdges([...edges, newEdge(form)])}>
        <Plus /> Add edge
      </button>
      {form !== "state" &&
        slotsOf(type, value).map((slot) => (
          <Target
            key={slot.label}
            label={slot.label}
            hint={slot.when}
            name={slot.label}
            id={slotTarget(value, slot)}
            targets={targets}
            onChange={(id) => onChange(withSlot(value, slot, id, form))}
          />
        ))}
    </fieldset>
  );
}

export function ConditionKinds({ form, kind }: { form: Form; kind: ConditionKind }) {
  return (
    <>
      <option value="prompt">If the model finds that</option>
      {(form !== "long" || kind === "when") && <option value="when">If this is true</option>}
      {(form === "long" || kind === "equation") && <option value="equation">If these equations hold</option>}
      {kind === "line" && <option value="line">If this equation holds</option>}
    </>
  );
}

export function Condition({ name, value: edge, form, onChange }: Editing & { name: string; form: Form }) {
  const { kind, text } = conditionOf(edge);
  return kind === "equation" ? (
    <Equations
      value={fieldsOf(edge.transition_condition)}
      onChange={(next) => onChange({ ...edge, transition_condition: next })}
    />
  ) : (
    <textarea
      className={kind === "prompt" ? "short" : "code short"}
      aria-label={name}
      placeholder={examples[kind]}
      value={text}
      onChange={(change) => onChange(withCondition(edge, kind, change.target.value, form))}
    />
  );
}

const operators = ["==", "!=", ">", ">=", "<", "<=", "contains", "not_contains", "exists", "not_exist"];

function Equations({ value, onChange }: Editing) {
  const equations = mapsOf(value.equations);
  const setAll = (next: Fields[]) => onChange({ ...value, equations: next });
  return (
    <>
      {equations.map((equation, index) => {
        const control = (key: string) => ({
          "aria-label": `Equation ${index + 1}: ${key}`,
          value: textOf(equation[key]),
          onChange: (change: { target: { value: string } }) =>
            setAll(equations.with(index, { ...equation, [key]: change.target.value })),
        });
        return (
          <div key={index} className="row pair">
            <input {...control("left")} placeholder="{{status}}" />
            <select {...control("operator")}>
              {[...new Set([...operators, textOf(equation.operator)])].map((operator) => (
                <option key={operator}>{operator}</option>
              ))}
            </select>
            <input {...control("right")} hidden={textOf(equation.operator).includes("exist")} />
            <IconButton
              icon={X}
              label={`Remove equation ${index + 1}`}
              onClick={() => setAll(equations.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div className="row">
        <button
          type="button"
          className="quiet"
          onClick={() => setAll([...equations, { left: "", operator: "==", right: "" }])}
        >
          <Plus /> Add equation
        </button>
        {equations.length > 1 && (
          <select
            aria-label="How the equations join"
            value={value.operator === "||" ? "||" : "&&"}
            onChange={(change) => onChange({ ...value, operator: change.target.value })}
          >
            <option value="&&">All must hold</option>
            <option value="||">Any may hold</option>
          </select>
        )}
      </div>
    </>
  );
}
