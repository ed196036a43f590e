import { Grid3x3, Hourglass, Play, SendHorizontal, Voicemail } from "lucide-react";
import { useEffect, useRef } from "react";
import { classes, count, Form, IconButton, selectInPanel } from "../ui";
import { isText } from "./stored";
import { useTyped } from "./typed";
import type { CallerQuestion, Send } from "./types";

interface CallerTurnProps {
  slot: string;
  /** Absent while the agent works. */
  question?: CallerQuestion;
  busy: boolean;
  onSend: Send;
}

/** The person as the caller. */
export function CallerTurn({ slot, question, busy, onSend }: CallerTurnProps) {
  const { playing, onSilence, voicemail, collect } = question ?? {};
  const [words, setWords] = useTyped(slot, isText, "", collect?.secret);
  const input = useRef<HTMLInputElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each question
  useEffect(() => selectInPanel(input.current), [slot]);
  const isKeys = /^[\d*#]+$/.test(words);
  const send = (kind: "user" | "keypad") => onSend({ kind, text: words, cutIn: playing });
  const verb = playing ? "Cut in" : collect && isKeys ? "Press the keys" : "Say it";
  return (
    <>
      {collect && <KeysHint collect={collect} />}
      <Form className="row" onSubmit={() => words.trim() && send(collect && isKeys ? "keypad" : "user")}>
        <input
          ref={input}
          className={classes("grow", collect?.secret && "secret")}
          aria-label="What the caller says"
          placeholder={
            playing ? "Cut in as the caller" : collect ? "Type keys, or words" : "Say something as the caller"
          }
          autoComplete="off"
          spellCheck={!collect?.secret}
          readOnly={busy}
          value={words}
          onChange={(change) => setWords(change.target.value)}
        />
        <button type="submit" className="icon primary" title={verb} aria-label={verb}>
          <SendHorizontal />
        </button>
        <IconButton
          icon={Grid3x3}
          label="Press these digits on the keypad"
          disabled={!isKeys}
          onClick={() => send("keypad")}
        />
        {!playing && <IconButton icon={Hourglass} label="Stay silent" onClick={() => onSend({ kind: "silence" })} />}
      </Form>
      {(playing || onSilence || voicemail) && (
        <div className="row wrap">
          {playing && (
            <button type="button" onClick={() => onSend({ kind: "silence" })}>
              <Play /> Let the line play out
            </button>
          )}
          {onSilence && (
            <button type="button" onClick={() => onSend({ kind: "long_silence" })}>
              <Hourglass /> Sit out the reminders
            </button>
          )}
          {voicemail && (
            <button type="button" onClick={() => onSend({ kind: "voicemail" })}>
              <Voicemail /> A machine answers
            </button>
          )}
        </div>
      )}
    </>
  );
}

function KeysHint({ collect }: { collect: NonNullable<CallerQuestion["collect"]> }) {
  return (
    <small className="muted">
      {collect.digits > 0 ? `Up to ${count(collect.digits, "key")}` : "Keys"} for <code>{collect.into}</code>
      {collect.endKey && `, ended by ${collect.endKey}`}.
      {collect.secret && " They are secret: only tools get them, and a saved scenario has stand-ins."}
    </small>
  );
}
