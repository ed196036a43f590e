import { CircleAlert, FlaskConical, type LucideIcon, Scale, Unlink, Variable } from "lucide-react";
import { request, route } from "../api";
import type { Agent, Edit } from "../types";
import { count } from "../ui";

/** A rename or a removal as the server has worked it out, and all that it would bring about. */
export interface Plan {
  edits: Edit[] | null;
  rules?: string[];
  unreachable?: string[];
  unset?: string[];
  scenarios?: { file: string; goldenOnly: boolean }[];
  readsNames?: boolean;
}

export const planFor = (agent: Agent, action: "rename" | "removal", details: object): Promise<Plan> =>
  request("POST", route("agents", agent.id, action), { version: agent.version, ...details });

interface EffectProps {
  icon: LucideIcon;
  title: string;
  items: string[];
  /** The items are short, and share lines. */
  names?: boolean;
}

export function Effect({ icon: Icon, title, items, names }: EffectProps) {
  if (items.length === 0) return null;
  return (
    <section className="effect">
      <Icon />
      <h3>{title}</h3>
      <ul>
        {(names ? [items.join(", ")] : items).map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
    </section>
  );
}

export function Effects({ agent, plan }: { agent: Agent; plan: Plan }) {
  const { rules = [], unreachable = [], unset = [], scenarios = [] } = plan;
  const nameOf = (id: string) => agent.nodes.find((node) => node.id === id)?.name ?? id;
  const files = (goldenOnly: boolean) =>
    scenarios.filter((each) => each.goldenOnly === goldenOnly).map(({ file }) => file);
  const [failing, stale] = [files(false), files(true)];
  return (
    <>
      <Effect icon={Scale} title={`${count(rules.length, "rule")} will go`} items={rules} />
      <Effect
        icon={Unlink}
        names
        title={`No call will reach ${count(unreachable.length, "node")}`}
        items={unreachable.map(nameOf)}
      />
      <Effect
        icon={Variable}
        names
        title={`No node will set ${count(unset.length, "variable")} that the flow reads`}
        items={unset}
      />
      <Effect
        icon={CircleAlert}
        names
        title={`${count(failing.length, "scenario")} will fail until edited`}
        items={failing}
      />
      <Effect
        icon={FlaskConical}
        names
        title={`${count(stale.length, "scenario")} will need a new golden`}
        items={stale}
      />
    </>
  );
}
