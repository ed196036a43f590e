// React Flow redraws every element whose object or handler is new. These keep both while nothing has changed.
import { useCallback, useLayoutEffect, useMemo, useRef } from "react";

/** One function for good, which calls the handler of the latest render. */
export function useSteady<Args extends unknown[]>(handler: (...args: Args) => void) {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...args: Args) => latest.current(...args), []);
}

/** Keeps an element's last object while its JSON is the same. Unseen lists what the elements hold beyond their JSON. */
export function useUnchanged<T extends { id: string }>(elements: T[], unseen: unknown[]): T[] {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller gives the list
  const kept = useMemo(() => new Map<string, { json: string; element: T }>(), unseen);
  return useMemo(
    () =>
      elements.map((element) => {
        const json = JSON.stringify(element);
        const last = kept.get(element.id);
        if (last?.json === json) return last.element;
        kept.set(element.id, { json, element });
        return element;
      }),
    [elements, kept],
  );
}
