import { NodeToolbar, Position, useViewport } from "@xyflow/react";
import type { Command } from "../author/useAuthoring";

const offset = 16;
const height = 38;

/** The buttons over the chosen node, or under it at the top of the view. */
export function Commands({ id, top, commands }: { id: string; top: number; commands: Command[] }) {
  const { y, zoom } = useViewport();
  const fitsAbove = top * zoom + y > offset + height;
  return (
    <NodeToolbar
      nodeId={id}
      isVisible
      offset={offset}
      position={fitsAbove ? Position.Top : Position.Bottom}
      className="commands nopan"
    >
      {commands.map(({ label, icon: Icon, keys, disabled, run }) => (
        <button
          key={label}
          type="button"
          className="icon"
          title={`${label} (${keys})`}
          aria-label={label}
          disabled={disabled}
          onClick={run}
        >
          <Icon />
        </button>
      ))}
    </NodeToolbar>
  );
}
