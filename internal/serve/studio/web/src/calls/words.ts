// How the calls page says numbers, times and outcomes.

export const amount = (n: number): string => n.toLocaleString("en");

export const callCount = (n: number): string => `${amount(n)} ${n === 1 ? "call" : "calls"}`;

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export const brief = (n: number): string => (n < 1000 ? String(n) : compact.format(n));

export function share(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  return percent < 1 ? "<1%" : percent > 99 && part < whole ? ">99%" : `${Math.round(percent)}%`;
}

export function lengthOf(ms: number): string {
  if (ms < 0) return "–";
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export const waitOf = (ms: number): string => (ms < 0 ? "–" : ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function timeOf(ms: number): string {
  const date = new Date(ms);
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  const thisYear = date.getFullYear() === new Date().getFullYear();
  return date.toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    ...(thisYear ? clock : { year: "numeric" }),
  });
}

type Tone = "good" | "handed" | "left" | "bad" | "live" | "other";

const outcomes: Record<string, [string, Tone]> = {
  live: ["Live", "live"],
  agent_hangup: ["Agent ended", "good"],
  user_hangup: ["Caller hung up", "left"],
  call_transfer: ["Transferred", "handed"],
  transfer_bridged: ["Bridged", "handed"],
  agent_swap: ["Next agent", "handed"],
  inactivity: ["Silence", "other"],
  max_duration_reached: ["Too long", "other"],
  voicemail_reached: ["Voicemail", "other"],
  unreadable: ["Unreadable", "bad"],
};

/** A host may give any reason for the end of a call. */
export function outcomeOf(name: string): { label: string; tone: Tone } {
  const plain = name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
  const known = Object.hasOwn(outcomes, name) ? outcomes[name] : undefined;
  const [label, tone] = known ?? [plain, name.startsWith("error") ? "bad" : "other"];
  return { label, tone };
}
