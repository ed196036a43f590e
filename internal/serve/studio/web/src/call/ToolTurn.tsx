import { useState } from "react";
import { parse, prettyText } from "../json";
import { Form, focusInPanel, Options } from "../ui";
import { isText } from "./stored";
import { useTyped } from "./typed";
import type { Send, ToolQuestion } from "./types";

const outcomes = ["result", "error", "failure"] as const;
type Outcome = (typeof outcomes)[number];

/** The chosen outcome, and the text of each. */
type Answer = Record<Outcome, string> & { kind: Outcome };

function isAnswer(value: unknown): value is Answer {
  const answer: Answer = Object(value);
  return outcomes.includes(answer.kind) && outcomes.every((outcome) => isText(answer[outcome]));
}

/** Says what is wrong with a result that was meant as JSON, or that the flow reads as JSON. */
function jsonFault(text: string, wanted: boolean): string {
  if (!wanted && !/^\s*[[{]/.test(text)) return "";
  try {
    parse(text);
    return "";
  } catch (failure) {
    return `This is not JSON, so no variable can be read from it. ${text.trim() && (failure as Error).message}`;
  }
}

/** The person as a tool. */
export function ToolTurn({ slot, question, onSend }: { slot: string; question: ToolQuestion; onSend: Send }) {
  const [typed, setTyped] = useTyped(`${slot} ${question.name}`, isAnswer, {
    kind: "result",
    result: prettyText(question.suggestion),
    error: question.onLine ? "nobody answered" : "not found",
    failure: "connection refused",
  });
  const [warned, setWarned] = useState(false);
  const { kind } = typed;
  const text = typed[kind];
  const fault = kind === "result" && !question.onLine ? jsonFault(text, question.readsJson) : "";
  const send = () => onSend({ kind, id: question.id, text });
  return (
    <Form className="stack tight" onSubmit={() => (fault ? setWarned(true) : send())}>
      <h2>
        What does <code>{question.name}</code> give?
      </h2>
      <Options<Outcome>
        label="Outcome"
        value={kind}
        onChange={(next) => setTyped({ ...typed, kind: next })}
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
          aria-invalid={warned && fault !== ""}
          spellCheck={false}
          value={text}
          onChange={(change) => setTyped({ ...typed, [kind]: change.target.value })}
        />
      )}
      <small className="warning" role="status">
        {warned && fault}
      </small>
      <div className="row">
        <button ref={focusInPanel} type="submit" className="primary grow">
          Continue
        </button>
        {warned && fault && (
          <button type="button" onClick={send}>
            Give it as plain text
          </button>
        )}
      </div>
    </Form>
  );
}
