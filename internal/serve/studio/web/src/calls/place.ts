// The calls page keeps all its state in the address, so that any view of it can be linked to.
import type { Digest } from "./types";

const filterNames = ["q", "period", "from", "to", "outcome", "with", "spot", "order", "page"] as const;

export type Filter = Partial<Record<(typeof filterNames)[number], string>>;

export interface Place {
  filter: Filter;
  /** The open call. Without a start it is the newest that has the id. */
  call?: { id: string; started?: string };
}

export const agentAddress = (agent: string): string => `/studio/${encodeURIComponent(agent)}`;

/** Returns nothing for an address outside the calls page. */
export function placeOf(address: string): Place | undefined {
  const { pathname, searchParams } = new URL(address, location.origin);
  const [page, id] = pathname.split("/").slice(3);
  if (page !== "calls") return undefined;
  const filter = Object.fromEntries(filterNames.map((name) => [name, searchParams.get(name) ?? undefined]));
  return {
    filter,
    call: id ? { id: decodeURIComponent(id), started: searchParams.get("started") ?? undefined } : undefined,
  };
}

export function queryOf(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

export function addressOf(agent: string, { filter, call }: Place): string {
  const path = `${agentAddress(agent)}/calls${call ? `/${encodeURIComponent(call.id)}` : ""}`;
  return path + queryOf({ ...filter, started: call?.started });
}

export function callAddress(agent: string, call: Pick<Digest, "id" | "started">, filter: Filter = {}): string {
  return addressOf(agent, { filter, call: { id: call.id, started: String(call.started) } });
}

const hour = 3_600_000;

export const periods: Record<string, { label: string; length: number }> = {
  "1h": { label: "Last hour", length: hour },
  "24h": { label: "Last 24 hours", length: 24 * hour },
  "7d": { label: "Last 7 days", length: 7 * 24 * hour },
  "30d": { label: "Last 30 days", length: 30 * 24 * hour },
};

/** The server's query for a filter. Days are those of the browser's zone. */
export function requestOf({ period, from, to, ...rest }: Filter, fresh: boolean): string {
  const length = periods[period ?? ""]?.length;
  const since = length ? Date.now() - length : Date.parse(`${from}T00:00:00`);
  return queryOf({ ...rest, since, until: Date.parse(`${to}T23:59:59.999`), fresh: Number(fresh) });
}
