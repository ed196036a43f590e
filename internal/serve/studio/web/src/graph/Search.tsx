import { Search as SearchIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { typeOf } from "../catalog";
import { at } from "../json";
import type { Agent, FlowNode } from "../types";
import { KindIcon } from "./kinds";

const mostShown = 8;

/** Finds nodes by name first, then by anything that they hold. */
export function search(agent: Agent, query: string): FlowNode[] {
  const wanted = query.trim().toLowerCase();
  const named = (node: FlowNode) => node.name.toLowerCase().includes(wanted);
  const holds = (node: FlowNode) =>
    [node.id, node.summary, typeOf(node.type).look.label, ...wordsOf(node.path && at(agent.source, node.path))].some(
      (text) => text.toLowerCase().includes(wanted),
    );
  return [...agent.nodes.filter(named), ...agent.nodes.filter((node) => !named(node) && holds(node))];
}

function wordsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(wordsOf) : [];
}

interface SearchProps {
  query: string;
  found: FlowNode[];
  onQuery: (query: string) => void;
  onPick: (node: FlowNode) => void;
}

export function Search({ query, found, onQuery, onPick }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  const [cursor, setCursor] = useState(0);
  const shown = found.slice(0, mostShown);

  useEffect(() => {
    function onSlash(key: globalThis.KeyboardEvent) {
      if (key.key !== "/" || (key.target as Element).closest("input, textarea, select, dialog")) return;
      key.preventDefault();
      input.current?.focus();
    }
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);

  function pick(node?: FlowNode) {
    if (!node) return;
    onQuery("");
    onPick(node);
  }

  function onKeyDown(key: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[key.key];
    if (step && shown.length > 0) setCursor((cursor + step) % shown.length);
    else if (key.key === "Enter") pick(shown[cursor]);
    else if (key.key === "Escape") onQuery("");
    else return;
    key.preventDefault();
  }

  return (
    <div className="search">
      <SearchIcon />
      <input
        ref={input}
        role="combobox"
        aria-label="Search nodes"
        aria-expanded={query !== ""}
        aria-controls="found"
        aria-activedescendant={query ? `found-${cursor}` : undefined}
        placeholder="Search nodes"
        value={query}
        onChange={(change) => {
          onQuery(change.target.value);
          setCursor(0);
        }}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      <div id="found" role="listbox" hidden={!query}>
        {shown.map((node, index) => (
          <button
            key={node.id}
            id={`found-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === cursor}
            onClick={() => pick(node)}
          >
            <KindIcon type={node.type} />
            <span className="clip">{node.name}</span>
          </button>
        ))}
        {found.length === 0 && <p className="muted">No node has these words.</p>}
        {found.length > mostShown && <p className="muted">and {found.length - mostShown} more</p>}
      </div>
    </div>
  );
}
