import type { FlowNode } from "../types";
import { localId } from "./forms";

interface TargetProps {
  label: string;
  hint?: string;
  name: string;
  id: string;
  targets: FlowNode[];
  /** How the file refers to a node here. */
  idOf?: (node: FlowNode) => string;
  none?: string;
  onChange: (id: string) => void;
}

const longestExcerpt = 40;

/** Picks a node. Those that share a name also show their id and how they begin. */
export function Target({ label, hint, name, id, targets, idOf = localId, none = "Nowhere", onChange }: TargetProps) {
  const byName = Map.groupBy(targets, (node) => node.name);
  function captionOf(node: FlowNode) {
    if (byName.get(node.name)?.length === 1) return node.name;
    const excerpt = node.summary.length > longestExcerpt ? `${node.summary.slice(0, longestExcerpt)}…` : node.summary;
    return [node.name, excerpt, idOf(node)].filter(Boolean).join(" · ");
  }
  return (
    <label className="row target">
      <span>
        {label} <small className="muted">{hint}</small>
      </span>
      <select className="grow" aria-label={name} value={id} onChange={(change) => onChange(change.target.value)}>
        <option value="">{none}</option>
        {id && !targets.some((node) => idOf(node) === id) && (
          <option value={id}>{byName.has(id) ? id : `${id} (no such node)`}</option>
        )}
        {targets.map((node) => (
          <option key={node.id} value={idOf(node)}>
            {captionOf(node)}
          </option>
        ))}
      </select>
    </label>
  );
}
