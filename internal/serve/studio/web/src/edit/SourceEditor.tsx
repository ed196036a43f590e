import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { diffLines } from "diff";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Problem } from "../types";

interface SourceEditorProps {
  text: string;
  onChange: (text: string) => void;
  /** While there are none for this text, the last ones move with their lines. */
  problems?: Problem[];
  /** A new object brings its line into view. */
  place?: { line: number };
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
    const diagnostics = problems.map((problem) => diagnosticOf(problem, state.doc));
    view.current?.dispatch(setDiagnostics(state, diagnostics));
  }, [problems]);

  useEffect(() => {
    if (!view.current || !place) return;
    const { from } = lineAt(view.current.state.doc, place.line);
    view.current.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.current.focus();
  }, [place]);

  return <div ref={host} className="editor" />;
}

const lineAt = (doc: Text, line: number) => doc.line(Math.min(Math.max(line, 1), doc.lines));

/** Covers the whole line, since a mask before it moves the column. */
function diagnosticOf({ line, severity, message }: Problem, doc: Text): Diagnostic {
  const { from, to, text } = lineAt(doc, line);
  return { from: from + text.length - text.trimStart().length, to, severity, message };
}

/** Touches only the lines that differ, so that the cursor and the view stay where they are. */
function changesBetween(shown: string, text: string) {
  let from = 0;
  return diffLines(shown, text).flatMap(({ added, removed, value }) => {
    if (added) return { from, insert: value };
    from += value.length;
    return removed ? { from: from - value.length, to: from } : [];
  });
}
