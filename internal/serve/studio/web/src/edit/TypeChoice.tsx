import { useState } from "react";
import { allSlots, isKnown, nodeTypes, typeOf } from "../catalog";
import type { Fields } from "../json";
import { Field } from "../ui";
import type { Editing } from "./fields";

const lineKeys = ["say", "prompt", "instruction"];

/** The keys that the form of this type shows, among those that depend on the type. */
function keysOf(name: string): string[] {
  const type = typeOf(name);
  const exits = ["edges", ...allSlots.flatMap(({ short, long }) => [short ?? [], long ?? []].flat())];
  return [
    ...(type.fields ?? []).map(({ key }) => key),
    ...(type.line ? lineKeys : []),
    ...(type.role === "ends" ? [] : exits),
  ];
}

const only = (fields: Fields, wanted: (key: string) => boolean): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => wanted(key)));

/** Changes a node's type. What the new type has no use for is set aside, and comes back with a type that has. */
export function TypeChoice({ value, onChange, type }: Editing & { type: string }) {
  const [aside, setAside] = useState<Fields>({});
  function change(next: string) {
    const [had, has] = [keysOf(type), keysOf(next)];
    const isLost = (key: string) => had.includes(key) && !has.includes(key);
    const returning = only(aside, (key) => has.includes(key));
    setAside({ ...only(aside, (key) => !has.includes(key)), ...only(value, isLost) });
    onChange({ ...returning, ...only(value, (key) => !isLost(key)), type: next });
  }
  return (
    <Field label="Type">
      <select value={type} onChange={(chosen) => change(chosen.target.value)}>
        {!isKnown(type) && <option>{type}</option>}
        {nodeTypes.map(({ name, look }) => (
          <option key={name} value={name}>
            {look.label}
          </option>
        ))}
      </select>
    </Field>
  );
}
