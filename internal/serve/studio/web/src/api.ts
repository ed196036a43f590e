import { useEffect, useState, useSyncExternalStore } from "react";
import { parse } from "./json";

/** Whether the last request got through. */
export type Connection = "open" | "gone" | "no-key" | "weak-key";

let connection: Connection = "open";
const listeners = new Set<() => void>();

function report(state: Connection) {
  connection = state;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useConnection = (): Connection => useSyncExternalStore(subscribe, () => connection);

const keyItem = "callflow-key";

export const hasKey = (): boolean => Boolean(sessionStorage.getItem(keyItem));

export function setKey(key: string) {
  sessionStorage.setItem(keyItem, key.trim());
}

/** Moves a key out of the address, where a shared screen or a copied link would show it. */
export function takeKeyFromAddress() {
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (!key) return;
  setKey(key.replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent));
  history.replaceState(null, "", location.pathname + location.search);
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export async function request<T>(method: string, url: string, body?: unknown): Promise<T> {
  const key = sessionStorage.getItem(keyItem) ?? "";
  let response: Response;
  let text: string;
  try {
    const headers = { "X-API-Key": key.replace(/[^ -~]/g, "?"), "Content-Type": "application/json" };
    response = await fetch(url, { method, headers, body: body instanceof Blob ? body : JSON.stringify(body) });
    text = await response.text();
  } catch {
    report("gone");
    throw new ApiError("The server can't be reached.", 0);
  }
  if (!response.headers.get("Content-Type")?.includes("json")) {
    if (response.status >= 500) report("gone"); // a proxy's own error page
    throw new ApiError(`The server answered with status ${response.status}.`, response.status);
  }
  report(response.status === 401 ? "no-key" : response.status === 403 ? "weak-key" : "open");
  const reply: unknown = parse(text);
  if (!response.ok) throw new ApiError((reply as { error: { message: string } }).error.message, response.status);
  return reply as T;
}

export const route = (...parts: string[]): string => `/studio/api/${parts.map(encodeURIComponent).join("/")}`;

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^\p{Ll}+ /u.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
}

export interface Loaded<T> {
  data?: T;
  error?: string;
}

/** Fetches a URL, and again when revision changes. The last answer shows meanwhile. */
export function useLoaded<T>(url: string | undefined, revision?: unknown): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T> & { url?: string }>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: revision is there only to fetch again
  useEffect(() => {
    if (!url) return;
    let wanted = true;
    request<T>("GET", url).then(
      (data) => wanted && setLoaded({ url, data }),
      (error) => wanted && setLoaded({ url, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [url, revision]);
  return loaded.url === url ? loaded : {};
}

/** Runs one action at a time for a form, and keeps its error. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  async function run(action: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setError("");
    try {
      await action();
    } catch (failure) {
      setError(messageOf(failure));
    }
    setBusy(false);
  }
  return { busy, error, run };
}
