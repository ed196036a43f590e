import { type Fields, fieldsOf, isFields, textOf } from "../json";
import { Options } from "../ui";
import { type Named, Text } from "./fields";

/** Whether the model gives the number or the message, as the loader reads it. */
const isInferred = (value: Fields, ...fixedKeys: string[]) =>
  value.type === "inferred" ||
  (value.prompt != null && [value.type, ...fixedKeys.map((key) => value[key])].every((one) => one == null));

function Who({ label, inferred, onChange }: { label: string; inferred: boolean; onChange: (type: string) => void }) {
  return (
    <Options
      label={label}
      value={inferred ? "inferred" : "predefined"}
      onChange={onChange}
      options={[
        { value: "predefined", label: "Always the same" },
        { value: "inferred", label: "Left to the model" },
      ]}
    />
  );
}

/** Where a transfer goes: a bare number, a prompt for the model, or Retell's form of either. */
export function Destination({ value, onChange, name, label }: Named) {
  const given = value[name];
  const bare = !isFields(given);
  const destination = bare ? { number: given ?? value.number } : given;
  const inferred = isInferred(destination, "number");

  function set(next: Fields) {
    const staysBare = bare && given != null && !next.extension && !next.type;
    const typed = bare ? { type: "predefined", ...next } : next;
    onChange({ ...value, number: undefined, [name]: staysBare ? textOf(next.number) : typed });
  }

  const editing = { value: destination, onChange: set };
  return (
    <div className="stack tight">
      {inferred ? (
        <Text {...editing} long name="prompt" label="How the model picks the number" />
      ) : (
        <div className="row halves">
          <Text {...editing} name="number" label={label} placeholder="+14155550123" />
          <Text {...editing} name="extension" label="Extension" />
        </div>
      )}
      <Who
        label="Who gives the number"
        inferred={inferred}
        onChange={(type) => onChange({ ...value, [name]: { type } })}
      />
    </div>
  );
}

/** The text of an SMS, or a prompt for it. */
export function Message({ value, onChange, name }: Named) {
  const message = fieldsOf(value[name]);
  const inferred = isInferred(message, "text", "content");
  const key = inferred ? "prompt" : message.content == null ? "text" : "content";
  const set = (next: Fields) => onChange({ ...value, [name]: next });
  return (
    <div className="stack tight">
      <Text value={message} onChange={set} long name={key} label="Message" />
      <Who
        label="Who writes the message"
        inferred={inferred}
        onChange={(type) => set({ type, [type === "inferred" ? "prompt" : "text"]: message[key] })}
      />
    </div>
  );
}
