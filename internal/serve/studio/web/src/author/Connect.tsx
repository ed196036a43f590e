import { useEffect, useRef, useState } from "react";
import { typeOf } from "../catalog";
import { Condition, ConditionKinds } from "../edit/Edges";
import { append } from "../edit/edits";
import {
  type ConditionKind,
  conditionOf,
  formOf,
  localId,
  newEdge,
  siblingsOf,
  slotsOf,
  slotTarget,
  withCondition,
  withSlot,
  withTarget,
} from "../edit/forms";
import { SaveForm } from "../edit/SaveForm";
import { Target } from "../edit/Target";
import { fieldsOf, mapsOf } from "../json";
import type { Agent, Edit, FlowNode } from "../types";
import { Alert, Dialog } from "../ui";
import type { Save } from "../useAgent";
import { sourceOf } from "./changes";

interface ConnectProps {
  agent: Agent;
  from: FlowNode;
  to?: FlowNode;
  save: Save;
  onClose: () => void;
}

/** Asks when a new edge is to be taken. */
export function Connect({ agent, from, to, save, onClose }: ConnectProps) {
  const form = formOf(agent);
  const source = sourceOf(agent, from);
  const siblings = siblingsOf(agent, from);
  const slots = form === "state" ? [] : slotsOf(from.type, source);
  const test = form === "long" ? "equation" : "when";
  const [target, setTarget] = useState(to ? localId(to) : "");
  const [edge, setEdge] = useState(() =>
    withCondition(
      newEdge(form),
      ["decides", "acts"].includes(typeOf(from.type).role) && form !== "state" ? test : "prompt",
      "",
      form,
    ),
  );
  const [slotKind, setSlotKind] = useState<string>();
  const [tried, setTried] = useState(false);
  const condition = useRef<HTMLDivElement>(null);
  const drawn = to !== undefined;
  useEffect(() => {
    if (drawn) condition.current?.querySelector<HTMLElement>("textarea, input")?.focus();
  }, [drawn]);

  const slot = slots.find(({ kind }) => kind === slotKind);
  const { kind, text } = conditionOf(edge);
  const equations = mapsOf(fieldsOf(edge.transition_condition).equations);
  const stated = kind === "equation" ? equations.some(({ left }) => left) : text.trim() !== "";
  const missing = !target ? "Choose the node to go to." : !slot && !stated ? "Say when the edge is taken." : "";
  const replaced = slot && siblings.find((node) => localId(node) === slotTarget(source, slot));

  function changeKind(next: string) {
    const isSlot = slots.some((each) => each.kind === next);
    setSlotKind(isSlot ? next : undefined);
    if (!isSlot) setEdge(withCondition(edge, next as ConditionKind, text, form));
  }

  function edits(): Edit[] | undefined {
    setTried(true);
    if (missing || !from.path) return;
    if (slot) return [{ path: from.path, value: withSlot(source, slot, target, form) }];
    return [append(agent, [...from.path, "edges"], withTarget(edge, target, form))];
  }

  const targetField = (
    <Target label="Go to" name="Go to" none="Choose a node" id={target} targets={siblings} onChange={setTarget} />
  );
  return (
    <Dialog title={`New edge from ${from.name}`} onClose={onClose}>
      <SaveForm label="New edge" action="Add" save={save} edits={edits} onSaved={onClose} onCancel={onClose}>
        {!to && targetField}
        <div ref={condition} className="stack tight">
          <select
            aria-label="Kind of edge"
            hidden={form === "state"}
            value={slotKind ?? kind}
            onChange={(change) => changeKind(change.target.value)}
          >
            <ConditionKinds form={form} kind={kind} />
            {slots.map((each) => (
              <option key={each.kind} value={each.kind}>
                {each.label}: {each.when}
              </option>
            ))}
          </select>
          {!slot && <Condition name="Condition" value={edge} form={form} onChange={setEdge} />}
          {replaced && <small className="warning">It takes the place of the edge to {replaced.name}.</small>}
        </div>
        {to && targetField}
        <Alert>{tried && missing}</Alert>
      </SaveForm>
    </Dialog>
  );
}
