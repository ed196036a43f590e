import { CornerUpLeft, Globe, MessageSquare, Wrench } from "lucide-react";
import { useState } from "react";
import { KindIcon } from "../graph/kinds";
import { fieldsOf } from "../json";
import type { Agent } from "../types";
import { focusInPanel } from "../ui";
import { Arguments } from "./Arguments";
import type { Choice, Input, ModelQuestion, Send } from "./types";

interface ModelTurnProps {
  slot: string;
  agent: Agent;
  question: ModelQuestion;
  onSend: Send;
}

/** The person as the model. */
export function ModelTurn({ slot, agent, question, onSend }: ModelTurnProps) {
  const fixed = question.purpose === "extract" || question.purpose === "arguments";
  const [picked, setPicked] = useState(fixed ? question.choices[0] : undefined);
  const answer = (input: Partial<Input>) => onSend({ kind: "model", id: question.id, ...input });

  if (picked) {
    return (
      <Arguments
        slot={slot}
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
