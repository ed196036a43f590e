// What the Go handlers send of real calls.
import type { Drawing, Mark } from "../graph/highlight";
import type { Json } from "../json";
import type { Step, Trace } from "../types";

/** Times are in milliseconds, and -1 where they are not known. */
export interface Digest {
  id: string;
  origin: "database" | "record" | "retell";
  started: number;
  length: number;
  caller?: string;
  outcome: string;
  failedTools?: string[];
  /** The longest wait before speech. */
  wait: number;
}

export interface Counted {
  kind: "edge" | Mark["kind"];
  /** An edge's key, or a node's id. */
  at: string;
  calls: number;
}

export interface CallList {
  calls: Digest[];
  picked: number;
  all: number;
  skipped: number;
  page: number;
  pages: number;
  /** The server has yet to read this many. */
  unread: number;
  logs: number;
  figures: Counted[];
  outcomes: { name: string; calls: number }[];
  /** Calls that took an edge which the flow no longer has. */
  elsewhere: number;
  medianWait: number;
  wait95: number;
  slowWait: number;
}

export interface Analysis {
  call_summary?: string;
  user_sentiment?: string;
  call_successful?: boolean;
  custom_analysis_data: Record<string, Json> | null;
}

export interface PastCall extends Trace, Digest {
  analysis?: Analysis;
  final: boolean;
  note?: string;
  /** The flow that it ran, if the file has changed since. */
  ran?: Drawing;
  /** All that was said, where the steps stop early. */
  said?: Step[];
}

/** What a change to a flow would have done to recent calls. */
export interface ChangeImpact {
  agent: string;
  calls: number;
  changed: number;
  unjudged: number;
  partings: {
    node: string;
    name: string;
    call: string;
    flow: string;
    calls: number;
    examples: Pick<Digest, "id" | "started">[];
  }[];
}
