import { useEffect, useRef, useState } from "react";
import { messageOf, request, route } from "../api";
import type { Agent } from "../types";
import { bodyOf, type Change, type Review } from "./save";

const pause = 500;

export interface Reviewed {
  review?: Review;
  error?: string;
  /** It is of an earlier state of the change. */
  stale: boolean;
}

/** Has the server look at a change whenever the typing pauses, one request at a time. */
export function useReview(agent: Agent, change: Change | undefined): Reviewed {
  const body = change && JSON.stringify(bodyOf(agent, change));
  const [answer, setAnswer] = useState<{ body: string; review?: Review; error?: string }>();
  const running = useRef<Promise<unknown>>(undefined);
  // biome-ignore lint/correctness/useExhaustiveDependencies: body stands for the agent and the change
  useEffect(() => {
    if (!body || !change) return setAnswer(undefined);
    let wanted = true;
    const timer = setTimeout(async () => {
      await running.current;
      if (!wanted) return;
      running.current = request<Review>("POST", route("agents", agent.id, "review"), bodyOf(agent, change)).then(
        (review) => wanted && setAnswer({ body, review }),
        (failure) => wanted && setAnswer({ body, error: messageOf(failure) }),
      );
    }, pause);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [body]);
  return body ? { ...answer, stale: answer?.body !== body } : { stale: false };
}
