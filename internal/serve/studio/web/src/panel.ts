import type { Highlight } from "./graph/highlight";
import type { Agent } from "./types";

/** The chosen node. A new object with reveal set brings it into view, even if it was chosen before. */
export interface Selection {
  id?: string;
  reveal?: boolean;
}

export interface PanelProps {
  agent: Agent;
  active: boolean;
  onHighlight: (highlight: Highlight) => void;
}
