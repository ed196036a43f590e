import { useState } from "react";
import { type Json, same } from "../json";

/**
 * A control's own form of a value, which may hold more than the value can, such as a comma at the end or a row with
 * no name yet. It lasts as long as the value is the one that it gave; after a cancel or a merge it is made anew.
 */
export function useTyped<T>(value: Json | undefined, write: (value: Json | undefined) => T) {
  const [last, setLast] = useState<{ typed: T; gave: Json | undefined }>();
  const holds = last !== undefined && same(last.gave, value);
  if (last && !holds) setLast(undefined);
  return [holds ? last.typed : write(value), (typed: T, gave: Json | undefined) => setLast({ typed, gave })] as const;
}
