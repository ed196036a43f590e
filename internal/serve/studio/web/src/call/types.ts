// What the Go handlers send of a test call, and what they take.
import type { Fields } from "../json";
import type { Trace } from "../types";

/** What the person does, as the caller, the model or a tool. */
export interface Input {
  kind:
    | "user"
    | "keypad"
    | "silence"
    | "long_silence"
    | "voicemail"
    | "hang_up"
    | "model"
    | "result"
    | "error"
    | "failure";
  id?: number;
  text?: string;
  call?: string;
  arguments?: string;
  /** The words or keys cut the agent's line off. */
  cutIn?: boolean;
}

export type Send = (input: Input) => void;

export interface CallerQuestion {
  /** The call goes on once the agent's line has been heard. */
  playing: boolean;
  onSilence: boolean;
  voicemail: boolean;
  collect?: { into: string; digits: number; endKey: string; secret: boolean };
}

export interface Choice {
  name: string;
  description?: string;
  parameters: Fields;
  kind: "edge" | "global" | "back" | "none" | "tool" | "extract";
  to?: string;
  tool?: string;
}

export interface ModelQuestion {
  id: number;
  purpose: string;
  standIn: string;
  choices: Choice[];
}

export interface ToolQuestion {
  id: number;
  name: string;
  onLine: boolean;
  /** The flow reads variables from the result. */
  readsJson: boolean;
  suggestion: string;
}

export interface Call extends Trace {
  id: string;
  version: string;
  ended: string;
  turn: number;
  byModel: boolean;
  live: boolean;
  /** The scenario that holds the call as it stands. */
  saved?: string;
  /** The scenario that the call was opened from. */
  origin?: string;
  /** The server has a model to ask or a tool to run. */
  busy: boolean;
  caller?: CallerQuestion;
  model?: ModelQuestion;
  tool?: ToolQuestion;
}

export interface Setup {
  model: boolean;
  live: boolean;
  variables: Record<string, string>;
}

export interface CallSummary {
  id: string;
  began: string;
  node: string;
  words: string;
  ended: string;
  saved: string;
}
