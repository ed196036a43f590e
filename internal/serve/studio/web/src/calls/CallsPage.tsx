import { ChevronLeft, ChevronRight, RefreshCw } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { navigate } from "../address";
import { route } from "../api";
import { unlit } from "../graph/highlight";
import type { PanelProps } from "../panel";
import { Alert, classes, IconButton } from "../ui";
import { CallTable } from "./CallTable";
import { chartOf } from "./chart";
import { Filters } from "./Filters";
import { AddLogs, LogsNote, useLogs } from "./Logs";
import { addressOf, type Filter, queryOf, requestOf } from "./place";
import { Summary } from "./Summary";
import type { CallList } from "./types";
import { usePolled } from "./usePolled";
import { amount, callCount } from "./words";

const pollInterval = 3000;

/** The calls that a filter picks: in figures, as a list, and on the graph. */
export function CallsPage({
  agent,
  active,
  hidden,
  filter,
  onHighlight,
}: PanelProps & { hidden: boolean; filter: Filter }) {
  const [looks, setLooks] = useState(0);
  const looked = useRef(0);
  const lookAgain = () => setLooks((last) => last + 1);
  const logs = useLogs(agent.id, lookAgain);
  const {
    data: list,
    error,
    stale,
  } = usePolled<CallList>(
    active ? `${queryOf(filter)} ${agent.version} ${looks}` : undefined,
    () => {
      const fresh = looked.current !== looks;
      looked.current = looks;
      return route("agents", agent.id, "history") + requestOf(filter, fresh);
    },
    // New calls would push a later page's rows down while they are read.
    ({ unread, page }) => (unread > 0 ? 0 : page === 1 ? pollInterval : undefined),
  );

  function change(changed: Filter) {
    const typing = "q" in changed && Boolean(filter.q);
    navigate(
      addressOf(agent.id, { filter: { ...filter, page: undefined, ...changed } }),
      typing ? "replaceState" : "pushState",
    );
  }

  const pickSpot = useEffectEvent((spot: string) => change({ spot }));
  useEffect(() => {
    if (active) onHighlight(list ? chartOf(agent, list, (spot) => pickSpot(spot)) : unlit);
  }, [active, agent, list, onHighlight]);

  return (
    <div className={classes("calls-page", logs.over && "dropping")} hidden={hidden} {...logs.dropZone}>
      <Filters agent={agent} filter={filter} list={list} onChange={change}>
        <AddLogs logs={logs} />
        <IconButton icon={RefreshCw} label="Look again" onClick={lookAgain} />
      </Filters>
      {list && list.unread > 0 && (
        <p className="bar muted" role="status">
          {callCount(list.unread)} left to read
          <progress className="grow" aria-label="Calls read" value={list.all} max={list.all + list.unread} />
        </p>
      )}
      <LogsNote logs={logs} held={list?.logs ?? 0} />
      <div key={list?.page} className="calls-body" aria-busy={stale}>
        <Alert>{error}</Alert>
        {!list && !error && <p className="no-calls muted">Reading calls…</p>}
        {list && list.picked > 0 && (
          <>
            <Summary list={list} onChange={change} />
            <CallTable agent={agent.id} list={list} filter={filter} onChange={change} />
          </>
        )}
        {list?.picked === 0 && list.unread === 0 && <NoCalls agent={agent.id} filtered={list.all > 0} />}
      </div>
      {list && list.pages > 1 && <Pager list={list} onPage={(page) => change({ page: String(page) })} />}
    </div>
  );
}

function NoCalls({ agent, filtered }: { agent: string; filtered: boolean }) {
  return filtered ? (
    <div className="no-calls">
      <strong>No call fits these filters</strong>
      <button type="button" onClick={() => navigate(addressOf(agent, { filter: {} }))}>
        Show all calls
      </button>
    </div>
  ) : (
    <div className="no-calls">
      <strong>No calls yet</strong>
      <p className="muted">
        Voice calls to this agent appear here as they happen, unless the server has <code>--keep-calls 0</code> and no{" "}
        <code>--record</code>. You can also drop Retell's call logs here.
      </p>
    </div>
  );
}

function Pager({ list, onPage }: { list: CallList; onPage: (page: number) => void }) {
  const { page, pages, skipped, calls, picked } = list;
  return (
    <footer className="bar pager">
      <span className="muted grow">
        {amount(skipped + 1)}–{amount(skipped + calls.length)} of {amount(picked)}
      </span>
      <IconButton icon={ChevronLeft} label="Previous page" disabled={page === 1} onClick={() => onPage(page - 1)} />
      <input
        key={page}
        aria-label="Page"
        inputMode="numeric"
        defaultValue={page}
        onKeyDown={({ key, currentTarget: { value } }) =>
          key === "Enter" && /^\d{1,9}$/.test(value) && onPage(Number(value))
        }
      />
      <span className="muted">of {amount(pages)}</span>
      <IconButton icon={ChevronRight} label="Next page" disabled={page === pages} onClick={() => onPage(page + 1)} />
    </footer>
  );
}
