import { Redo2, Undo2 } from "lucide-react";
import { useEffect } from "react";
import { IconButton, isTyping } from "../ui";
import type { Direction, History } from "./useHistory";

interface UndoButtonsProps {
  history: History;
  onDone: (sentence: string) => void;
  onFailure: (failure: unknown) => void;
}

export function UndoButtons({ history, onDone, onFailure }: UndoButtonsProps) {
  const take = (direction: Direction) => history.step(direction).then(onDone, onFailure);

  useEffect(() => {
    function onKey(key: KeyboardEvent) {
      const letter = key.key.toLowerCase();
      if (!(key.ctrlKey || key.metaKey) || key.altKey || !["z", "y"].includes(letter) || isTyping(key)) return;
      key.preventDefault();
      if (!key.repeat) take(letter === "y" || key.shiftKey ? "redo" : "undo");
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <span className="joined">
      <IconButton icon={Undo2} label="Undo" disabled={!history.has("undo")} onClick={() => take("undo")} />
      <IconButton icon={Redo2} label="Redo" disabled={!history.has("redo")} onClick={() => take("redo")} />
    </span>
  );
}
