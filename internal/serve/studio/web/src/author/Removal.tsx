import { Spline } from "lucide-react";
import { useEffect, useState } from "react";
import { messageOf } from "../api";
import { SaveForm } from "../edit/SaveForm";
import { labelOf } from "../graph/kinds";
import type { Agent, FlowEdge, FlowNode } from "../types";
import { Alert, count, Dialog } from "../ui";
import type { Save } from "../useAgent";
import { Effect, Effects, type Plan, planFor } from "./plan";

interface RemovalProps {
  agent: Agent;
  node: FlowNode;
  /** Given one of its edges, the node itself stays. */
  edge?: FlowEdge;
  save: Save;
  onClose: () => void;
}

/** Shows what a removal takes with it, and asks. */
export function Removal({ agent, node, edge, save, onClose }: RemovalProps) {
  const { plan, error } = usePlan(agent, node.id, edge?.key);
  const nameOf = (id: string) => agent.nodes.find((other) => other.id === id)?.name ?? id;
  const inward = edge ? [] : agent.edges.filter(({ from, to }) => to === node.id && from !== node.id);
  return (
    <Dialog title={edge ? "Remove this edge?" : `Remove ${node.name}?`} onClose={onClose}>
      <SaveForm
        label="Remove"
        action="Remove"
        save={save}
        blocked={!plan}
        edits={() => plan?.edits ?? undefined}
        onSaved={onClose}
        onCancel={onClose}
      >
        <p>
          {edge
            ? `It leads from ${node.name} to ${nameOf(edge.to)}: ${labelOf(edge)}`
            : "The node is taken out of the file, with its own edges."}
        </p>
        <Alert>{error}</Alert>
        {!plan && !error && <p className="muted">Working out what goes with it…</p>}
        {plan && (
          <>
            <Effect
              icon={Spline}
              title={`${count(inward.length, "edge")} into it will go`}
              items={inward.map((each) => `From ${nameOf(each.from)}: ${labelOf(each)}`)}
            />
            <Effects agent={agent} plan={plan} />
          </>
        )}
      </SaveForm>
    </Dialog>
  );
}

/** Plans again whenever the file changes, so that what is shown is what will be saved. */
function usePlan(agent: Agent, node: string, edge?: string): { plan?: Plan; error?: string } {
  const [answer, setAnswer] = useState<{ agent: Agent; plan?: Plan; error?: string }>();
  useEffect(() => {
    let wanted = true;
    planFor(agent, "removal", { node, edge }).then(
      (plan) => wanted && setAnswer({ agent, plan }),
      (failure) => wanted && setAnswer({ agent, error: messageOf(failure) }),
    );
    return () => {
      wanted = false;
    };
  }, [agent, node, edge]);
  return answer?.agent === agent ? answer : {};
}
