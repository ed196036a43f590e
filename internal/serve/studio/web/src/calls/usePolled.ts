import { useEffect, useEffectEvent, useState } from "react";
import { type Loaded, messageOf, request } from "../api";
import { same } from "../json";

const retryDelay = 5000;

interface Polled<T> extends Loaded<T> {
  /** The answer on show is to an earlier subject. */
  stale: boolean;
}

/**
 * Fetches again whenever the subject changes, and after the delay that an answer asks for.
 * The last answer shows meanwhile. With no subject it rests.
 */
export function usePolled<T>(
  subject: string | undefined,
  urlNow: () => string,
  delayAfter: (data: T) => number | undefined,
): Polled<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { subject?: string }>({});
  const fetchNow = useEffectEvent(() => request<T>("GET", urlNow()));
  const delayOf = useEffectEvent(delayAfter);
  useEffect(() => {
    if (subject === undefined) return;
    let wanted = true;
    let timer: number | undefined;
    async function poll() {
      let delay: number | undefined = retryDelay;
      try {
        const data = await fetchNow();
        // An answer like the last must not have the graph drawn again.
        if (wanted) setLoaded((last) => ({ subject, data: same(last.data, data) ? last.data : data }));
        delay = delayOf(data);
      } catch (failure) {
        if (wanted) setLoaded({ subject, error: messageOf(failure) });
      }
      if (!wanted || delay === undefined) return;
      if (delay === 0) void poll();
      else timer = setTimeout(pollIfSeen, delay);
    }
    function pollIfSeen() {
      if (document.hidden) timer = setTimeout(pollIfSeen, 1000);
      else void poll();
    }
    void poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [subject]);
  return { ...loaded, stale: loaded.subject !== subject };
}
