import { CheckCheck, Pencil, Phone, RefreshCw, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { request, route, useAction } from "../api";
import { Player } from "../calls/Player";
import { usePolled } from "../calls/usePolled";
import { coverageOf, unlit } from "../graph/highlight";
import type { Coverage } from "../types";
import { Alert, classes, IconButton } from "../ui";
import { CoverageBox } from "./CoverageBox";
import { StatusIcon, titleOf } from "./parts";
import { AcceptAll, Delete, Rename } from "./ScenarioDialogs";
import { ScenarioFailure } from "./ScenarioFailure";
import type { ListProps, Scenario } from "./types";

const mostUnfiltered = 12;
/** Further failures show when their scenario is opened. */
const mostFailuresShown = 20;

export function Scenarios(props: ListProps & { onOpenAsCall: (file: string) => void }) {
  const { agent, hasModel, revision, chooser, onHighlight, onOpenAsCall } = props;
  const [runs, setRuns] = useState(0);
  const [file, setFile] = useState<string>();
  const [filter, setFilter] = useState("");
  const [dialog, setDialog] = useState<{ rename?: string; delete?: string; accept?: Scenario[] }>({});
  const { data, error, stale } = usePolled<{ scenarios: Scenario[]; coverage: Coverage }>(
    revision && `${revision} ${runs}`,
    () => route("agents", agent.id, "scenarios"),
    () => undefined,
  );
  const open = data?.scenarios.find((scenario) => scenario.file === file);
  useEffect(() => {
    if (open) return;
    const steps = data?.scenarios.filter((scenario) => scenario.passed).flatMap((scenario) => scenario.steps) ?? [];
    onHighlight(data?.scenarios.length ? coverageOf(data.coverage, steps) : unlit);
  }, [data, open, onHighlight]);

  const accepting = useAction();
  const runAgain = () => setRuns((count) => count + 1);
  const change = (action: string, body: unknown) =>
    request<{ file: string }>("POST", route("agents", agent.id, "scenarios", action), body).finally(runAgain);
  const accept = (scenarios: Scenario[]) =>
    change("accept", { tokens: Object.fromEntries(scenarios.map((each) => [each.file, each.accept?.token])) });
  const failureOf = (scenario: Scenario) => (
    <ScenarioFailure
      scenario={scenario}
      busy={stale || accepting.busy}
      onAccept={() => accepting.run(() => accept([scenario]))}
      onOpenAsCall={() => onOpenAsCall(scenario.file)}
    />
  );

  const close = () => setDialog({});
  const rename = async (name: string) => setFile((await change("rename", { file: dialog.rename, name })).file);
  const remove = () => change("delete", { file: dialog.delete }).then(() => setFile(undefined));
  const dialogs = (
    <>
      {dialog.rename && <Rename file={dialog.rename} onRename={rename} onClose={close} />}
      {dialog.delete && <Delete file={dialog.delete} onDelete={remove} onClose={close} />}
      {dialog.accept && <AcceptAll scenarios={dialog.accept} onAccept={accept} onClose={close} />}
    </>
  );

  if (open) {
    const actions = (
      <>
        <IconButton icon={Phone} label="Open as a test call" onClick={() => onOpenAsCall(open.file)} />
        <IconButton icon={Pencil} label="Rename" onClick={() => setDialog({ rename: open.file })} />
        <IconButton icon={Trash2} label="Delete" onClick={() => setDialog({ delete: open.file })} />
      </>
    );
    return (
      <>
        {dialogs}
        <Player
          agent={agent}
          title={titleOf(open.file)}
          trace={open}
          actions={actions}
          onHighlight={onHighlight}
          onClose={() => setFile(undefined)}
        >
          <div className="test-facts stack tight">
            {open.description && <p className="muted">{open.description}</p>}
            {accepting.error && <Alert>{accepting.error}</Alert>}
            {!open.passed && failureOf(open)}
          </div>
        </Player>
      </>
    );
  }

  const all = data?.scenarios ?? [];
  const failed = all.filter((scenario) => !scenario.passed);
  const acceptable = failed.filter((scenario) => scenario.accept);
  const wanted = all.length > mostUnfiltered ? filter.toLowerCase() : "";
  const listed = [...failed, ...all.filter((scenario) => scenario.passed)].filter((scenario) =>
    `${scenario.file} ${scenario.description ?? ""}`.toLowerCase().includes(wanted),
  );
  return (
    <>
      {dialogs}
      <header className="bar">
        {chooser}
        <span className="grow" />
        {data && !stale && <span className="chip passed">{all.length - failed.length} passed</span>}
        {data && !stale && (
          <span className={classes("chip", failed.length > 0 && "error")}>{failed.length} failed</span>
        )}
        {stale && <span className="muted">Running…</span>}
        <IconButton icon={RefreshCw} label="Run again" onClick={runAgain} />
      </header>
      <div className={classes("scroll stack tests", stale && "stale")}>
        <Alert>{error || accepting.error}</Alert>
        {data && (
          <CoverageBox
            key={agent.version}
            agent={agent}
            coverage={data.coverage}
            scenarios={all.length}
            failed={failed.length}
            hasModel={hasModel}
            revision={revision}
            onGenerated={runAgain}
          />
        )}
        {acceptable.length > 1 && (
          <button type="button" disabled={stale} onClick={() => setDialog({ accept: acceptable })}>
            <CheckCheck /> Accept all {acceptable.length}
          </button>
        )}
        {all.length > mostUnfiltered && (
          <input
            type="search"
            aria-label="Filter scenarios"
            placeholder="Filter scenarios"
            value={filter}
            onChange={(typed) => setFilter(typed.target.value)}
          />
        )}
        <ul className="test-list">
          {listed.map((scenario, index) => (
            <li key={scenario.file}>
              <button type="button" className="test-title" title={scenario.file} onClick={() => setFile(scenario.file)}>
                <StatusIcon status={scenario.passed ? "passed" : "failed"} />
                <span className="grow">
                  <span className="clip">{titleOf(scenario.file)}</span>
                  <small className="muted clip">{scenario.description}</small>
                </span>
              </button>
              {!scenario.passed && index < mostFailuresShown && failureOf(scenario)}
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
