// What the Go handlers send of scenarios and evals.
import type { ReactNode } from "react";
import type { PanelProps } from "../panel";
import type { Trace } from "../types";

export interface Scenario extends Trace {
  file: string;
  description?: string;
  passed: boolean;
  failure?: string;
  /** What accepting it would do. The steps are then those of the call that would be accepted. */
  accept?: { token: string; edits: string[]; diff: string };
  /** Why it cannot be accepted. */
  obstacle?: string;
}

/** Long work that the server does in the background. */
export interface Job {
  running: boolean;
  progress?: string;
  stopped?: boolean;
  error?: string;
}

export interface Generation extends Job {
  result?: { written: string[]; undecided: { node: string; what: string; reason: string }[]; unworded: number };
}

export type Status = "passed" | "failed" | "error";

export interface Eval {
  file: string;
  description: string;
  caller: string;
  fault?: string;
  warnings: string[];
  result?: {
    status: Status;
    version: string;
    interval: [number, number];
    minPass: number;
    tokens: number;
    findings: string[];
    runs: { number: number; status: Status }[];
  };
}

export interface EvalList extends Job {
  evals: Eval[];
  /** The files of the agent's scenarios, whose mocks a new eval can take. */
  scenarios: string[];
}

export interface EvalRun extends Trace {
  status: Status;
  error?: string;
  failures: string[];
  verdicts: { criterion: string; holds: boolean; reason: string; evidence: string[] | null }[];
}

/** What the lists of scenarios and of evals both get. */
export interface ListProps extends Omit<PanelProps, "active"> {
  hasModel: boolean;
  /** Changes when the list should be read again, and is absent while it is hidden. */
  revision?: string;
  /** Switches between the lists. */
  chooser: ReactNode;
}
