import { Dialog } from "../ui";
import { Conflicts } from "./Conflicts";
import type { Side } from "./merge";
import { ReviewDetails } from "./ReviewDetails";
import type { Question } from "./save";

export interface Asking {
  question: Question;
  onAnswer: (choices: Side[]) => void;
  onDecline: () => void;
}

/** What a save waits for. */
export function SaveQuestion({ question, onAnswer, onDecline }: Asking) {
  if ("conflicts" in question) {
    return (
      <Dialog key="conflicts" title="Merge and save" onClose={onDecline}>
        <Conflicts conflicts={question.conflicts} onMerge={onAnswer} />
      </Dialog>
    );
  }
  return (
    <Dialog key="review" title="Save this change?" onClose={onDecline}>
      <form className="stack">
        <ReviewDetails review={question.review} />
        <footer className="actions row wrap">
          <button type="button" onClick={onDecline}>
            Don't save
          </button>
          <button
            type="button"
            className={question.review.rules.length > 0 ? "danger" : "primary"}
            onClick={() => onAnswer([])}
          >
            Save anyway
          </button>
          <small className="muted">New calls would use it at once.</small>
        </footer>
      </form>
    </Dialog>
  );
}
