// What the person has typed into each question of a test call. It outlasts going back, and a reload.
import { useReducer } from "react";

const itemOf = (question: string) => `callflow-typed-1 ${question}`;

const inMemory = new Map<string, unknown>();

function typedInto<T>(question: string): T | undefined {
  if (inMemory.has(question)) return inMemory.get(question) as T;
  try {
    return JSON.parse(sessionStorage.getItem(itemOf(question)) ?? "") as T;
  } catch {
    return undefined;
  }
}

function keep(question: string, value: unknown, secret: boolean) {
  inMemory.set(question, value);
  try {
    if (!secret) sessionStorage.setItem(itemOf(question), JSON.stringify(value));
  } catch {
    // With the storage full, it lasts as long as the page.
  }
}

/** Offers words at a question that has none yet. */
export function suggest(question: string, words: string) {
  if (!typedInto(question)) inMemory.set(question, words);
}

/** Like useState, by the question. A secret is kept out of the browser's storage. */
export function useTyped<T>(question: string, initial: T, secret = false): [T, (value: T) => void] {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  function change(value: T) {
    keep(question, value, secret);
    redraw();
  }
  return [typedInto<T>(question) ?? initial, change];
}
