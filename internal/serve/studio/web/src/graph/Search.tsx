import { Search as SearchIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { typeOf } from "../catalog";
import { at } from "../json";
import type { Agent, FlowNode } from "../types";
import { count, isTyping } from "../ui";
import { KindIcon } from "./kinds";

/** Finds nodes by name first, then by anything that they hold. */
export function search(agent: Agent, query: string): FlowNode[] {
  const wanted = query.trim().toLowerCase();
  const named = (node: FlowNode) => node.name.toLowerCase().includes(wanted);
  const holds = (node: FlowNode) =>
    [node.id, node.summary, typeOf(node.type).look.label, ...wordsOf(node.path && at(agent.source, node.path))].some(
      (text) => text.toLowerCase().includes(wanted),
    );
  const closestFirst = agent.nodes.filter(named).toSorted((a, b) => a.name.length - b.name.length);
  return [...closestFirst, ...agent.nodes.filter((node) => !named(node) && holds(node))];
}

function wordsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(wordsOf) : [];
}

/** What tells a node from another of its name: its component, its id, and its words. */
function detailOf(node: FlowNode, agent: Agent): string {
  const component = agent.nodes.find(({ id }) => id === node.parent);
  const shared = agent.nodes.some((other) => other !== node && other.name === node.name);
  const words = node.summary || node.notes?.[0]?.text || agent.edges.find(({ from }) => from === node.id)?.label;
  return [component && `in ${component.name}`, shared && node.id, words || typeOf(node.type).look.label]
    .filter(Boolean)
    .join(" · ");
}

interface SearchProps {
  agent: Agent;
  query: string;
  found: FlowNode[];
  onQuery: (query: string) => void;
  onPick: (node: FlowNode) => void;
}

export function Search({ agent, query, found, onQuery, onPick }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  const [cursor, setCursor] = useState(0);
  const [focused, setFocused] = useState(false);
  // Without the focus the list would cover the graph, on which the matches stay marked.
  const open = focused && query !== "";

  useEffect(() => {
    function onSlash(key: globalThis.KeyboardEvent) {
      if (key.key !== "/" || isTyping(key)) return;
      key.preventDefault();
      input.current?.focus();
    }
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);

  function moveTo(index: number) {
    setCursor(index);
    document.getElementById(`found-${index}`)?.scrollIntoView({ block: "nearest" });
  }

  function pick(node?: FlowNode) {
    if (!node) return;
    onQuery("");
    onPick(node);
  }

  function onKeyDown(key: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[key.key];
    if (step && found.length > 0) moveTo((cursor + step) % found.length);
    else if (key.key === "Enter") pick(found[cursor]);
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
        aria-expanded={open}
        aria-controls="found"
        aria-activedescendant={open ? `found-${cursor}` : undefined}
        placeholder="Search nodes"
        value={query}
        onChange={(change) => {
          onQuery(change.target.value);
          moveTo(0);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      <kbd>/</kbd>
      <div id="found" role="listbox" hidden={!open} onMouseDown={(press) => press.preventDefault()}>
        {found.map((node, index) => (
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
            <span className="grow">
              <span className="clip">{node.name}</span>
              <small className="muted clip">{detailOf(node, agent)}</small>
            </span>
          </button>
        ))}
        <p className="muted">{found.length === 0 ? "No node has these words." : count(found.length, "node")}</p>
      </div>
    </div>
  );
}
