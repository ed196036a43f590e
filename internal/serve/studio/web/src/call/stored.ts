// What test calls keep in the tab's storage. It is a convenience, so no fault of it stops the page.
const version = 1;

/** Returns undefined for junk, for another version, and for a value that does not fit. */
export function recall<T>(item: string, fits: (value: unknown) => value is T): T | undefined {
  try {
    const stored = JSON.parse(sessionStorage.getItem(item) ?? "");
    return stored.version === version && fits(stored.value) ? stored.value : undefined;
  } catch {
    return undefined;
  }
}

/** Stores a value, or removes the item if there is none. */
export function store(item: string, value: unknown) {
  try {
    sessionStorage.removeItem(item);
    if (value !== undefined) sessionStorage.setItem(item, JSON.stringify({ version, value }));
  } catch {
    // With the storage full, it lasts as long as the page.
  }
}

export const isText = (value: unknown): value is string => typeof value === "string";
