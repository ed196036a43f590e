import { useEffect, useMemo, useState } from "react";
import { messageOf, request, route } from "../api";
import { prettyText } from "../json";
import type { Agent, Problem } from "../types";
import { Alert } from "../ui";
import type { Save } from "../useAgent";
import { DraftForm } from "./DraftForm";
import { draftKey } from "./drafts";
import { Findings } from "./Findings";
import { longLine, type Place, SourceEditor } from "./SourceEditor";
import { isSameVersion } from "./save";
import { useDraft } from "./useDraft";

interface Source {
  version: string;
  numbering: string;
  text: string;
}

interface SourcePanelProps {
  agent: Agent;
  save: Save;
  active: boolean;
  place?: Place;
  onPlace: (place: Place) => void;
}

const fetchSource = (agent: Agent) => request<Source>("GET", route("agents", agent.id, "source"));

/** The agent's own file as text. It is fetched only while the panel is on show. */
export function SourcePanel(props: SourcePanelProps) {
  const { agent, active, save } = props;
  const [source, setSource] = useState<Source>();
  const [error, setError] = useState("");
  const wanted = active && !(source && isSameVersion(source, agent));
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each version of the agent
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    setError("");
    fetchSource(agent).then(
      (next) => current && setSource(next),
      (failure) => current && setError(messageOf(failure)),
    );
    return () => {
      current = false;
    };
  }, [wanted, agent.version, agent.numbering]);

  // The draft goes only once the saved text is here, or the editor would show the old one meanwhile.
  const saveAndFetch: Save = async (change) => {
    const saved = await save(change);
    setSource(await fetchSource(agent));
    return saved;
  };
  return (
    <div className="source">
      <Alert>{error}</Alert>
      {source && <SourceForm {...props} source={source} save={saveAndFetch} />}
    </div>
  );
}

function SourceForm({ agent, save, source, place, onPlace }: SourcePanelProps & { source: Source }) {
  const draft = useDraft<string>(draftKey("source"), source.text, "");
  const change = { ...source, text: draft.value };
  return (
    <DraftForm label="Source" className="source-form" agent={agent} save={save} draft={draft} change={change}>
      {({ review, stale }) => (
        <Checked
          agent={agent}
          text={draft.value}
          onChange={draft.onChange}
          problems={review?.problems ?? agent.problems}
          fresh={draft.unsaved ? review !== undefined && !stale : source.version === agent.version}
          place={place}
          onPlace={onPlace}
        />
      )}
    </DraftForm>
  );
}

interface CheckedProps extends Pick<SourcePanelProps, "agent" | "place" | "onPlace"> {
  text: string;
  onChange: (text: string) => void;
  problems: Problem[];
  /** The problems are those of this very text. */
  fresh: boolean;
}

function Checked({ agent, problems, fresh, onPlace, ...editor }: CheckedProps) {
  const own = useMemo(() => problems.filter(({ file }) => file === agent.file), [problems, agent.file]);
  const opener = (problem: Problem) => (own.includes(problem) ? () => onPlace({ ...problem }) : undefined);
  const { text, onChange } = editor;
  const isMinified = text.length > longLine && !text.trim().includes("\n") && agent.file.endsWith(".json");
  return (
    <>
      {isMinified && (
        <p className="bar">
          <span className="grow muted">The file is all on one line.</span>
          <button type="button" onClick={() => onChange(`${prettyText(text).trim()}\n`)}>
            Spread it over lines
          </button>
        </p>
      )}
      <SourceEditor {...editor} problems={fresh ? own : undefined} />
      <Findings agent={agent} problems={problems} opener={opener} named />
    </>
  );
}
