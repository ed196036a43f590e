import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { diffLines } from "diff";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Problem } from "../types";
import { maxEditLength } from "./merge";

/** A new object brings its place into view. */
export type Place = Pick<Problem, "line" | "column">;

export const longLine = 300;

interface SourceEditorProps {
  text: string;
  onChange: (text: string) => void;
  /** While there are none for this text, the last ones move with their lines. */
  problems?: Problem[];
  place?: Place;
}

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
// The editor's own marks are data: images, which the content policy forbids.
const dot = (colour: string) => ({ content: "normal", background: `var(--${colour})` });
const wavy = (colour: string) => ({ backgroundImage: "none", textDecoration: `underline wavy var(--${colour}) 1px` });
const panel = { background: "var(--surface)", color: "var(--text)", borderColor: "var(--border)" };

const look = [
  EditorView.theme({
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "12px / 1.6 var(--mono)" },
    ".cm-content": { caretColor: "var(--text)" },
    ".cm-gutters": { ...panel, color: "var(--muted)", border: "none" },
    ".cm-activeLine": { background: tint("accent", 8) },
    ".cm-tooltip, .cm-panels, .cm-textfield, .cm-button": panel,
    ".cm-diagnostic": { maxWidth: "420px" },
    ".cm-lint-marker": { width: "8px", height: "8px", margin: "5px 2px", borderRadius: "50%" },
    ".cm-lint-marker-error": dot("error"),
    ".cm-lint-marker-warning": dot("warning"),
    ".cm-lintRange-error": wavy("error"),
    ".cm-lintRange-warning": wavy("warning"),
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--accent)" },
      { tag: tags.string, color: "var(--passed)" },
      { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
    ]),
  ),
];

export function SourceEditor({ text, onChange, problems, place }: SourceEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const typed = useEffectEvent(onChange);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    // In a shadow root the editor's styles need no style element, which the content policy forbids.
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    function save() {
      element?.closest("form")?.requestSubmit();
      return true;
    }
    const extensions = [
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.lineWrapping,
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(Transaction.remote))) typed(state.doc.toString());
      }),
      keymap.of([{ key: "Mod-s", run: save }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      history(),
      yaml(),
      look,
    ];
    view.current = new EditorView({ root, parent: root, state: EditorState.create({ extensions }) });
    // From outside the shadow root, a key would not seem to have been typed into a text field.
    const keepKey = (key: KeyboardEvent) => key.stopPropagation();
    element.addEventListener("keydown", keepKey);
    return () => {
      element.removeEventListener("keydown", keepKey);
      view.current?.destroy();
    };
  }, []);

  useEffect(() => {
    const shown = view.current?.state.doc.toString() ?? text;
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    if (shown !== text) view.current?.dispatch({ changes: changesBetween(shown, text), annotations });
  }, [text]);

  useEffect(() => {
    const state = view.current?.state;
    if (!state || !problems) return;
    const diagnostics = problems.map((problem) => ({
      ...rangeOf(problem, state.doc),
      severity: problem.severity,
      message: problem.message,
    }));
    view.current?.dispatch(setDiagnostics(state, diagnostics));
  }, [problems]);

  useEffect(() => {
    if (!view.current || !place) return;
    const { from } = rangeOf(place, view.current.state.doc);
    view.current.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.current.focus();
  }, [place]);

  return <div ref={host} className="editor" />;
}

/** Takes the whole line unless that is long, since a mask before it moves a column. */
function rangeOf({ line, column }: Place, doc: Text) {
  const { from, to, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  if (text.length <= longLine) return { from: from + text.length - text.trimStart().length, to };
  const start = Math.min(from + Math.max(column - 1, 0), to);
  return { from: start, to: Math.min(start + 40, to) };
}

/** Touches only the lines that differ, so that the cursor and the view stay where they are. */
function changesBetween(shown: string, text: string) {
  const parts = diffLines(shown, text, { maxEditLength });
  if (!parts) return { from: 0, to: shown.length, insert: text };
  let from = 0;
  return parts.flatMap(({ added, removed, value }) => {
    if (added) return { from, insert: value };
    from += value.length;
    return removed ? { from: from - value.length, to: from } : [];
  });
}
