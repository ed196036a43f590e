import { ArrowDown, ArrowUp } from "lucide-react";
import { linkTo } from "../address";
import { classes } from "../ui";
import { callAddress, type Filter } from "./place";
import { Outcome } from "./Summary";
import type { CallList } from "./types";
import { lengthOf, timeOf, waitOf } from "./words";

interface CallTableProps {
  agent: string;
  list: CallList;
  filter: Filter;
  onChange: (changed: Filter) => void;
}

export function CallTable({ agent, list, filter, onChange }: CallTableProps) {
  const order = filter.order ?? "";
  const sorting = (label: string, sorted: boolean, next: string, title: string) => (
    <th aria-sort={sorted ? (order === "oldest" ? "ascending" : "descending") : undefined}>
      <button type="button" title={title} onClick={() => onChange({ order: next })}>
        {label}
        {sorted && (order === "oldest" ? <ArrowUp /> : <ArrowDown />)}
      </button>
    </th>
  );
  return (
    <table className="call-table" aria-label="Calls">
      <thead>
        <tr>
          {sorting("Time", order === "" || order === "oldest", order ? "" : "oldest", "Sort by the start")}
          <th>Caller</th>
          <th>Outcome</th>
          <th>Failed tools</th>
          {sorting("Length", order === "longest", "longest", "The longest calls first")}
          {sorting("Wait", order === "slowest", "slowest", "The longest wait before speech first")}
        </tr>
      </thead>
      <tbody>
        {list.calls.map((call) => (
          <tr key={`${call.origin} ${call.id} ${call.started}`}>
            <td className="muted">{timeOf(call.started)}</td>
            <td>
              <a className="clip" title={call.id} {...linkTo(callAddress(agent, call, filter))}>
                {call.caller ?? call.id}
              </a>
            </td>
            <td>
              <Outcome name={call.outcome} />
            </td>
            <td className="error">
              <span className="clip">{toolsIn(call.failedTools)}</span>
            </td>
            <td>{lengthOf(call.length)}</td>
            <td className={classes(call.wait >= list.slowWait && "warning")}>{waitOf(call.wait)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function toolsIn(failures: string[] = []): string {
  const byName = Map.groupBy(failures, (name) => name);
  return [...byName].map(([name, { length }]) => (length > 1 ? `${name} ×${length}` : name)).join(", ");
}
