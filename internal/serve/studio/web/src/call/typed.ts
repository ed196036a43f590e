// What the person has typed into each question of a test call. It outlasts going back, and a reload.
import { useReducer } from "react";
import { isText, recall, store } from "./stored";

const itemOf = (question: string) => `callflow-typed-1 ${question}`;

const inMemory = new Map<string, unknown>();

function typedInto<T>(question: string, fits: (value: unknown) => value is T): T | undefined {
  const held = inMemory.get(question);
  return fits(held) ? held : recall(itemOf(question), fits);
}

/** Offers words at a question that has none yet. */
export function suggest(question: string, words: string) {
  if (!typedInto(question, isText)) inMemory.set(question, words);
}

/** Like useState, by the question. A secret is kept out of the browser's storage. */
export function useTyped<T>(
  question: string,
  fits: (value: unknown) => value is T,
  initial: NoInfer<T>,
  secret = false,
): [T, (value: T) => void] {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  function change(value: T) {
    inMemory.set(question, value);
    if (!secret) store(itemOf(question), value);
    redraw();
  }
  return [typedInto(question, fits) ?? initial, change];
}
