import { type LucideIcon, PhoneOff, Repeat, Timer, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { Figure, Mark } from "../graph/highlight";

export const markIcons: Record<Mark["kind"], LucideIcon> = {
  hangups: PhoneOff,
  loops: Repeat,
  failures: Unplug,
  slow: Timer,
};

function FigureButton({ figure, kind, children }: { figure: Figure; kind: string; children?: ReactNode }) {
  return (
    <button
      type="button"
      className={`figure nopan nodrag ${kind}`}
      title={figure.title}
      aria-label={figure.title}
      onClick={(click) => {
        click.stopPropagation();
        figure.onClick();
      }}
    >
      {children}
      {figure.text}
    </button>
  );
}

/** The number of calls on an edge. */
export function EdgeFigure({ figure }: { figure?: Figure }) {
  return figure ? <FigureButton figure={figure} kind="traffic" /> : null;
}

/** What went wrong at a node, along the foot of its card. */
export function Marks({ marks }: { marks?: Mark[] }) {
  if (!marks) return null;
  return (
    <div className="marks">
      {marks.map((mark) => {
        const Icon = markIcons[mark.kind];
        return (
          <FigureButton key={mark.kind} figure={mark} kind={mark.kind}>
            <Icon />
          </FigureButton>
        );
      })}
    </div>
  );
}
