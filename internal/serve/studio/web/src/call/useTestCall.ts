import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError, messageOf, request, route } from "../api";
import { isText, recall, store } from "./stored";
import type { Call, Input, Setup } from "./types";

export type TestCall = ReturnType<typeof useTestCall>;

const isCallId = (value: unknown): value is string => isText(value) && /^\w+$/.test(value);

/** The test call on show. The server holds it; the tab remembers which one it is. */
export function useTestCall(agent: string) {
  const item = `callflow-test-call ${agent}`;
  const [call, setCall] = useState<Call>();
  const [error, setError] = useState("");
  const [doing, setDoing] = useState<"opening" | "moving" | "hanging up">();
  const latest = useRef(0);

  function show(next?: Call) {
    setCall(next);
    store(item, next?.id);
  }

  /**
   * Shows the call after a request, and then after each thing that the server does by itself.
   * A later request ends that. A call that is only opened stands still, since its tools may be live.
   */
  async function follow(what: NonNullable<typeof doing>, method: string, url: string, body?: unknown) {
    const mine = ++latest.current;
    setDoing(what);
    setError("");
    try {
      let next = await request<Call>(method, url, body);
      while (mine === latest.current) {
        show(next);
        if (!next.busy || what === "opening") break;
        next = await request<Call>("POST", route("calls", next.id, "advance"));
      }
    } catch (failure) {
      if (mine !== latest.current) return;
      setError(messageOf(failure));
      if (method === "GET" && failure instanceof ApiError && failure.status === 404) show();
    }
    if (mine === latest.current) setDoing(undefined);
  }

  const post = (what: "moving" | "hanging up", action: string, body?: unknown) =>
    follow(what, "POST", route("calls", call?.id ?? "", action), body);
  const open = (id: string) => follow("opening", "GET", route("calls", id));

  const reopen = useEffectEvent(open);
  useEffect(() => {
    const id = recall(item, isCallId);
    if (id) void reopen(id);
    return () => void latest.current++;
  }, [item]);

  function leave() {
    latest.current++;
    setDoing(undefined);
    setError("");
    show();
  }

  return {
    call,
    error,
    doing,
    open,
    leave,
    start: (setup: Setup) => doing ?? follow("moving", "POST", route("agents", agent, "calls"), setup),
    openScenario(file: string) {
      leave();
      return follow("moving", "POST", route("agents", agent, "scenarios", "call"), { file });
    },
    send: (input: Input) => doing ?? post("moving", "inputs", input),
    goOn: () => post("moving", "advance"),
    goBack: (to: number) => post("moving", "rewind", { to }),
    hangUp: () => post("hanging up", "inputs", { kind: "hang_up" }),
  };
}
