import { useState } from "react";
import { request, useAction } from "../api";
import { usePolled } from "../calls/usePolled";
import type { Job } from "./types";

const pollInterval = 400;

/** Follows long work at one URL, and starts and stops it at another. With no revision it rests. */
export function useJob<T extends Job>(url: string, controlUrl: string, revision: string | undefined) {
  const [changes, setChanges] = useState(0);
  const { data, error, stale } = usePolled<T>(
    revision && `${revision} ${changes}`,
    () => url,
    (job) => (job.running ? pollInterval : undefined),
  );
  const action = useAction();
  const refresh = () => setChanges((count) => count + 1);
  const control = (method: string, body?: unknown) =>
    action.run(() => request(method, controlUrl, body).finally(refresh));
  return {
    job: data,
    error: action.error || error || data?.error,
    busy: action.busy || stale || Boolean(data?.running),
    start: (body: unknown) => control("POST", body),
    stop: () => control("DELETE"),
    refresh,
  };
}
