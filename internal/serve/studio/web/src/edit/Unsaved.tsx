import { keysUnder, useDrafts } from "./drafts";

/** Shows while there is a draft whose key starts with these parts. */
export function Unsaved({ under, dot }: { under: string[]; dot?: boolean }) {
  if (!useDrafts((drafts) => keysUnder(drafts, ...under).length > 0)) return null;
  return dot ? (
    <span className="unsaved-dot" role="img" aria-label="Unsaved" />
  ) : (
    <span className="unsaved">Unsaved</span>
  );
}
