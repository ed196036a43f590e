// The person as the model, and as a tool.
import { CornerUpLeft, Globe, MessageSquare, Wrench } from "lucide-react";
import { useState } from "react";
import { KindIcon } from "../graph/kinds";
import { type Fields, fieldsOf, isFields, type Json, listOf, parse, prettyText, textOf } from "../json";
import type { Agent } from "../types";
import { Field, Form, focusInPanel, Options } from "../ui";
import type { Choice, Input, ModelQuestion, Send, ToolQuestion } from "./types";

export function ModelTurn({ agent, question, onSend }: { agent: Agent; question: ModelQuestion; onSend: Send }) {
  const fixed = question.purpose === "extract" || question.purpose === "arguments";
  const [picked, setPicked] = useState(fixed ? question.choices[0] : undefined);
  const answer = (input: Partial<Input>) => onSend({ kind: "model", id: question.id, ...input });

  if (picked) {
    return (
      <Arguments
        choice={picked}
        onCancel={fixed ? undefined : () => setPicked(undefined)}
        onSubmit={(values) => answer({ call: picked.name, arguments: JSON.stringify(values) })}
      />
    );
  }
  const hasParameters = (choice: Choice) => Object.keys(fieldsOf(choice.parameters.properties)).length > 0;
  return (
    <>
      <h2>What does the model do?</h2>
      <ul className="list choices">
        {question.choices.map((choice, index) => (
          <li key={choice.name}>
            <button
              ref={index === 0 ? focusInPanel : undefined}
              type="button"
              onClick={() => (hasParameters(choice) ? setPicked(choice) : answer({ call: choice.name }))}
            >
              <ChoiceLabel agent={agent} choice={choice} />
            </button>
          </li>
        ))}
        {question.purpose === "reply" && (
          <li>
            <button type="button" onClick={() => answer({ text: question.standIn })}>
              <MessageSquare />
              <strong>Stay and reply</strong>
            </button>
          </li>
        )}
      </ul>
    </>
  );
}

function ChoiceLabel({ agent, choice }: { agent: Agent; choice: Choice }) {
  const node = agent.nodes.find(({ id }) => id === choice.to);
  const name = node?.name ?? choice.to;
  const [icon, title] = {
    edge: [<KindIcon key="edge" type={node?.type ?? ""} />, `Go to ${name}`],
    global: [<Globe key="global" />, `Jump to ${name}`],
    back: [<CornerUpLeft key="back" />, `Go back to ${name}`],
    none: [<MessageSquare key="none" />, "None of these"],
    tool: [<Wrench key="tool" />, `Call ${choice.tool}`],
    extract: [<Wrench key="extract" />, `Call ${choice.tool}`],
  }[choice.kind];
  return (
    <>
      {icon}
      <span className="grow" title={choice.description}>
        <strong>{title}</strong>
        {choice.kind !== "none" && <small className="muted lines-2">{choice.description}</small>}
      </span>
    </>
  );
}

/** Types what was typed as the schema asks, and leaves the checking to the interpreter. */
function typed(text: string, schema: Fields): Json {
  try {
    return schema.type === undefined || textOf(schema.type).includes("string") ? text : parse(text);
  } catch {
    return text;
  }
}

function Arguments(props: { choice: Choice; onSubmit: (values: Fields) => void; onCancel?: () => void }) {
  const { choice, onSubmit, onCancel } = props;
  const [texts, setTexts] = useState<Record<string, string>>({});
  const [free, setFree] = useState("{}");
  const properties = Object.entries(fieldsOf(choice.parameters.properties));
  const required = listOf(choice.parameters.required);

  function submit() {
    const given = properties.flatMap(([name, schema]) =>
      texts[name] ? [[name, typed(texts[name], fieldsOf(schema))]] : [],
    );
    onSubmit({ ...fieldsOf(typed(free, { type: "object" })), ...Object.fromEntries(given) });
  }

  return (
    <Form className="stack tight" onSubmit={submit}>
      <h2>
        {choice.kind === "extract" ? "What does the model extract?" : `Arguments for ${choice.tool ?? choice.to}`}
      </h2>
      {properties.map(([name, value], index) => {
        const schema = fieldsOf(value);
        const options = schema.type === "boolean" ? [true, false] : listOf(schema.enum);
        const control = {
          ref: index === 0 ? focusInPanel : undefined,
          value: texts[name] ?? "",
          onChange: (change: { target: { value: string } }) => setTexts({ ...texts, [name]: change.target.value }),
        };
        return (
          <Field key={name} label={required.includes(name) ? `${name} *` : name}>
            {options.length > 0 ? (
              <select {...control}>
                {["", ...options.map(textOf)].map((option) => (
                  <option key={option}>{option}</option>
                ))}
              </select>
            ) : (
              <input {...control} autoComplete="off" placeholder={textOf(schema.description)} />
            )}
          </Field>
        );
      })}
      {properties.length === 0 && (
        <Field label="As a JSON object" error={isObject(free) ? "" : "This is not a JSON object."}>
          <textarea
            ref={focusInPanel}
            className="code"
            value={free}
            onChange={(change) => setFree(change.target.value)}
          />
        </Field>
      )}
      <div className="row">
        <button type="submit" className="primary grow" disabled={!isObject(free)}>
          Continue
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Back
          </button>
        )}
      </div>
    </Form>
  );
}

const isObject = (text: string) => isFields(typed(text, { type: "object" }));

export function ToolTurn({ question, onSend }: { question: ToolQuestion; onSend: Send }) {
  const [kind, setKind] = useState<"result" | "error" | "failure">("result");
  const [texts, setTexts] = useState({
    result: prettyText(question.suggestion),
    error: question.onLine ? "nobody answered" : "not found",
    failure: "connection refused",
  });
  const submit = () => onSend({ kind, id: question.id, text: texts[kind] });
  return (
    <Form className="stack tight" onSubmit={submit}>
      <h2>
        What does <code>{question.name}</code> give?
      </h2>
      <Options
        label="Outcome"
        value={kind}
        onChange={setKind}
        options={[
          { value: "result", label: question.onLine ? "Success" : "A result" },
          { value: "error", label: "An error" },
          { value: "failure", label: "No answer" },
        ]}
      />
      {!(question.onLine && kind === "result") && (
        <textarea
          className="code"
          aria-label="What the tool gives"
          value={texts[kind]}
          onChange={(change) => setTexts({ ...texts, [kind]: change.target.value })}
        />
      )}
      <button ref={focusInPanel} type="submit" className="primary">
        Continue
      </button>
    </Form>
  );
}
