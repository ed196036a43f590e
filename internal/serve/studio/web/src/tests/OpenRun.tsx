import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { request, route, useAction, useLoaded } from "../api";
import { Player } from "../calls/Player";
import type { PanelProps } from "../panel";
import type { Trace } from "../types";
import { Alert } from "../ui";
import { StatusIcon, titleOf } from "./parts";
import type { EvalRun } from "./types";

interface OpenRunProps extends Omit<PanelProps, "active"> {
  file: string;
  run: number;
  onClose: () => void;
}

const notLoaded: Trace = { steps: [], variables: {} };

/** One call of an eval, with its verdicts. */
export function OpenRun({ agent, file, run, onHighlight, onClose }: OpenRunProps) {
  const urlOf = (part: string) =>
    `${route("agents", agent.id, "evals", part)}?${new URLSearchParams({ file, run: String(run) })}`;
  const { data, error } = useLoaded<EvalRun>(urlOf("run"));
  const [saved, setSaved] = useState("");
  const saving = useAction();
  const save = () =>
    saving.run(async () => setSaved((await request<{ file: string }>("POST", urlOf("scenario"))).file));
  return (
    <Player
      agent={agent}
      title={`${titleOf(file)}, run ${run}`}
      trace={data ?? notLoaded}
      onHighlight={onHighlight}
      onClose={onClose}
      actions={
        data?.status === "failed" && (
          <button type="button" disabled={saving.busy || saved !== ""} onClick={save}>
            <FlaskConical /> Save as scenario
          </button>
        )
      }
    >
      <div className="test-facts stack tight">
        <Alert>{error || saving.error || data?.error}</Alert>
        {saved && (
          <p className="passed" role="status">
            Saved <code>{saved}</code> with its golden.
          </p>
        )}
        {data?.status === "passed" && data.verdicts.length === 0 && (
          <p className="verdict">
            <StatusIcon status="passed" /> The call met all that is expected.
          </p>
        )}
        {data?.failures.map((failure, index) => (
          <p key={index} className="verdict">
            <StatusIcon status="failed" /> {failure}
          </p>
        ))}
        {data?.verdicts.map((verdict, index) => (
          <div key={index} className="verdict">
            <StatusIcon status={verdict.holds ? "passed" : "failed"} />
            <div className="grow">
              <strong>{verdict.criterion}</strong>
              <small className="muted">{verdict.reason}</small>
              {verdict.evidence?.map((line, place) => (
                <blockquote key={place}>{line}</blockquote>
              ))}
            </div>
          </div>
        ))}
      </div>
    </Player>
  );
}
