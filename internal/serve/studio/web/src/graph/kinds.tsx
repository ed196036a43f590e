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
import { typeOf } from "../catalog";
import type { FlowEdge } from "../types";

/** The icons that a type's look can name. */
const icons: Record<string, LucideIcon> = {
  bot: Bot,
  boxes: Boxes,
  braces: Braces,
  code: Code,
  keypad: Grid3x3,
  mail: Mail,
  message: MessageSquare,
  "phone-forwarded": PhoneForwarded,
  "phone-off": PhoneOff,
  plug: Plug,
  split: Split,
  swap: ArrowLeftRight,
  webhook: Webhook,
};

export function KindIcon({ type }: { type: string }) {
  const { icon, hue } = typeOf(type).look;
  const Icon = icons[icon] ?? CircleHelp;
  return (
    <span className={`kind-icon ${hue}`}>
      <Icon />
    </span>
  );
}

export const isTest = (edge: FlowEdge): boolean => edge.kind === "when" || edge.kind === "equation";

export const labelOf = (edge: FlowEdge): string => edge.label || edge.kind.replaceAll("_", " ");
