import { X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Agent } from "../types";
import { classes } from "../ui";
import { describe } from "./chart";
import { type Filter, periods } from "./place";
import type { CallList } from "./types";
import { outcomeOf } from "./words";

const typingPause = 200;

const traits = {
  failures: "A tool failed",
  slow: "A slow turn",
  loops: "A loop",
  unsuccessful: "Judged unsuccessful",
  negative: "Negative sentiment",
};

interface FiltersProps {
  agent: Agent;
  filter: Filter;
  list?: CallList;
  onChange: (changed: Filter) => void;
  /** Stands beside the search. */
  children: ReactNode;
}

export function Filters({ agent, filter, list, onChange, children }: FiltersProps) {
  // A list that is filtered by one outcome names no other, so those of earlier lists stay on offer.
  const [offered, offer] = useState<string[]>([]);
  const outcomes = new Set([...offered, ...(list?.outcomes.map(({ name }) => name) ?? []), filter.outcome ?? ""]);
  if (outcomes.size > offered.length) offer([...outcomes]);
  return (
    <search className="filters">
      <div className="row">
        <Words value={filter.q ?? ""} onChange={(q) => onChange({ q })} />
        {children}
      </div>
      <div className="row wrap">
        <Choice
          label="Period"
          any="Any time"
          value={filter.period}
          options={[
            ...Object.entries(periods).map(([name, { label }]): Option => [name, label]),
            ["days", "Between days"],
          ]}
          onChange={(period) => onChange({ period, from: undefined, to: undefined })}
        />
        <Choice
          label="Outcome"
          any="Any outcome"
          value={filter.outcome}
          options={[...outcomes].filter(Boolean).map((name) => [name, outcomeOf(name).label])}
          onChange={(outcome) => onChange({ outcome })}
        />
        <Choice
          label="Trouble"
          any="All calls"
          value={filter.with}
          options={Object.entries(traits)}
          onChange={(trait) => onChange({ with: trait })}
        />
        {filter.period === "days" && (
          <span className="row">
            <input
              type="date"
              aria-label="From"
              defaultValue={filter.from}
              onChange={({ target }) => onChange({ from: target.value })}
            />
            to
            <input
              type="date"
              aria-label="To"
              defaultValue={filter.to}
              onChange={({ target }) => onChange({ to: target.value })}
            />
          </span>
        )}
        {filter.spot && (
          <button
            type="button"
            className="set"
            title="Remove this filter"
            onClick={() => onChange({ spot: undefined })}
          >
            <span className="clip">Calls that {describe(agent, filter.spot)}</span>
            <X />
          </button>
        )}
      </div>
    </search>
  );
}

type Option = [value: string, label: string];

function Choice(props: {
  label: string;
  any: string;
  value?: string;
  options: Option[];
  onChange: (value: string) => void;
}) {
  return (
    <select
      aria-label={props.label}
      className={classes(props.value && "set")}
      value={props.value ?? ""}
      onChange={({ target }) => props.onChange(target.value)}
    >
      <option value="">{props.any}</option>
      {props.options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** Searches once the typing pauses. */
function Words({ value, onChange }: { value: string; onChange: (words: string) => void }) {
  const [typed, setTyped] = useState<string>();
  const search = useEffectEvent(onChange);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      search(typed);
      setTyped(undefined);
    }, typingPause);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      className="grow"
      aria-label="Search calls"
      placeholder="Search numbers, words and errors"
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
}
