import {
  ArrowLeftRight,
  Bot,
  Boxes,
  Braces,
  CircleHelp,
  Code,
  Grid3x3,
  type LucideIcon,
  Mail,
  MessageSquare,
  PhoneForwarded,
  PhoneOff,
  Plug,
  Split,
  Webhook,
} from "lucide-react";
import type { FlowEdge } from "../types";

interface Kind {
  label: string;
  icon: LucideIcon;
  /** A class that sets --hue. */
  hue: string;
}

const kinds: Record<string, Kind> = {
  conversation: { label: "Conversation", icon: MessageSquare, hue: "blue" },
  subagent: { label: "Subagent", icon: Bot, hue: "blue" },
  branch: { label: "Branch", icon: Split, hue: "amber" },
  extract_dynamic_variables: { label: "Extract", icon: Braces, hue: "teal" },
  mcp: { label: "MCP", icon: Plug, hue: "violet" },
  function: { label: "Function", icon: Webhook, hue: "pink" },
  code: { label: "Code", icon: Code, hue: "pink" },
  press_digit: { label: "Press digit", icon: Grid3x3, hue: "orange" },
  sms: { label: "SMS", icon: Mail, hue: "orange" },
  transfer_call: { label: "Transfer", icon: PhoneForwarded, hue: "orange" },
  bridge_transfer: { label: "Bridge transfer", icon: PhoneForwarded, hue: "orange" },
  cancel_transfer: { label: "Cancel transfer", icon: PhoneOff, hue: "orange" },
  agent_swap: { label: "Agent swap", icon: ArrowLeftRight, hue: "orange" },
  component: { label: "Component", icon: Boxes, hue: "lime" },
  end: { label: "End", icon: PhoneOff, hue: "grey" },
};

export const nodeTypes = Object.keys(kinds);

export function kindOf(type: string): Kind {
  return (Object.hasOwn(kinds, type) && kinds[type]) || { label: type, icon: CircleHelp, hue: "red" };
}

export function KindIcon({ type }: { type: string }) {
  const { icon: Icon, hue } = kindOf(type);
  return (
    <span className={`kind-icon ${hue}`}>
      <Icon />
    </span>
  );
}

export const isTest = (edge: FlowEdge): boolean => edge.kind === "when" || edge.kind === "equation";

export const labelOf = (edge: FlowEdge): string => edge.label || edge.kind.replace("_", " ");
