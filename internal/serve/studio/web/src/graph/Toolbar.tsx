import { CircleCheck, TriangleAlert } from "lucide-react";
import type { Problem } from "../types";
import { count, Options } from "../ui";

export function FindingsButton({ problems, onClick }: { problems: Problem[]; onClick: () => void }) {
  const failed = problems.some((problem) => problem.severity === "error");
  return (
    <button type="button" className={failed ? "error" : problems.length > 0 ? "warning" : "passed"} onClick={onClick}>
      {problems.length > 0 ? <TriangleAlert /> : <CircleCheck />}
      <span className="roomy">{problems.length > 0 ? count(problems.length, "finding") : "No findings"}</span>
    </button>
  );
}

interface LayoutSwitchProps {
  automatic: boolean;
  onChange: (automatic: boolean) => void;
  /** Takes the positions out of the file. */
  onForget?: () => void;
}

export function LayoutSwitch({ automatic, onChange, onForget }: LayoutSwitchProps) {
  return (
    <>
      {automatic && onForget && (
        <button type="button" title="Takes the positions out of the file" onClick={onForget}>
          Forget positions
        </button>
      )}
      <Options
        label="Layout"
        value={automatic}
        onChange={onChange}
        options={[
          { value: false, label: "As saved" },
          { value: true, label: "Automatic" },
        ]}
      />
    </>
  );
}
