import { CircleX, TriangleAlert } from "lucide-react";
import { Impact } from "../calls/Impact";
import { useNames } from "../names";
import type { Review } from "./save";

const mostChanges = 200;
/** The heading also says where the edge leads, which tells more than an export's id for it. */
const edgeById = /^edges\[[^\]]*\d{6}[^\]]*\]/;

/** What a change would do: first what is wrong with it, and then its diff. */
export function ReviewDetails({ review }: { review: Review }) {
  const errors = review.problems.filter((problem) => review.refused && problem.severity === "error");
  const changes = review.diff?.changes ?? [];
  const named = useNames(changes.flatMap(({ pieces }) => pieces.map(({ text }) => text)));
  return (
    <div className="review stack tight">
      <Notes severe title="The flow would no longer run" notes={errors.map((problem) => problem.message)} />
      <Notes severe title="A rule would fail" notes={review.rules.map(named)} />
      <Notes title="This export would no longer work the same on Retell" notes={review.notInRetell} />
      <Notes title="No call could reach" notes={review.diff?.unreachable.map(named) ?? []} />
      {review.impact && <Impact impact={review.impact} />}
      {changes.slice(0, mostChanges).map(({ node, name, heading, pieces }, index) => (
        <div key={index} className="edited">
          <small>
            <strong>{name || node || "Flow"}</strong>{" "}
            <span className="muted">{named(heading.replace(edgeById, "edge"))}</span>
          </small>
          <pre>
            {pieces.map(({ fate, text }, position) => {
              const Piece = ({ kept: "span", removed: "del", added: "ins" } as const)[fate];
              return <Piece key={position}>{named(text)}</Piece>;
            })}
          </pre>
        </div>
      ))}
      {changes.length > mostChanges && <p className="muted">And {changes.length - mostChanges} more.</p>}
      {review.diff && changes.length === 0 && <p className="muted">No call would notice this change.</p>}
    </div>
  );
}

function Notes({ title, notes, severe }: { title: string; notes: string[]; severe?: boolean }) {
  if (notes.length === 0) return null;
  return (
    <div className="notes">
      {severe ? <CircleX className="error" /> : <TriangleAlert className="warning" />}
      <div className="grow">
        <strong>{title}</strong>
        {notes.map((note, index) => (
          <p key={index}>{note}</p>
        ))}
      </div>
    </div>
  );
}
