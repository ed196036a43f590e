import { useEffect, useState } from "react";
import type { PanelProps } from "../panel";
import { Options } from "../ui";
import { Evals } from "./Evals";
import { Scenarios } from "./Scenarios";

interface TestsPanelProps extends PanelProps {
  hasModel: boolean;
  onOpenAsCall: (file: string) => void;
}

export function TestsPanel({ agent, active, hasModel, onHighlight, onOpenAsCall }: TestsPanelProps) {
  const [kind, setKind] = useState("Scenarios");
  // A person who comes back from an editor may have changed any test's file.
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const count = () => setReturns((last) => last + 1);
    addEventListener("focus", count);
    return () => removeEventListener("focus", count);
  }, []);

  const shared = {
    agent,
    hasModel,
    onHighlight,
    revision: active ? `${agent.version} ${returns}` : undefined,
    chooser: (
      <Options
        label="Kind of test"
        value={kind}
        onChange={setKind}
        options={["Scenarios", "Evals"].map((name) => ({ value: name, label: name }))}
      />
    ),
  };
  return kind === "Evals" ? <Evals {...shared} /> : <Scenarios {...shared} onOpenAsCall={onOpenAsCall} />;
}
