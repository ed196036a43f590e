import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Json } from "../json";
import type { Agent } from "../types";
import { Alert, classes, count } from "../ui";
import type { Save } from "../useAgent";
import { Conflicts } from "./Conflicts";
import { ReviewDetails } from "./ReviewDetails";
import { SaveForm } from "./SaveForm";
import type { Change } from "./save";
import type { Drafted } from "./useDraft";
import { type Reviewed, useReview } from "./useReview";

interface DraftFormProps<T> {
  label: string;
  agent: Agent;
  save: Save;
  draft: Drafted<T>;
  /** What would save the draft. There is none while a field is wrong. */
  change: Change | undefined;
  onTry?: () => void;
  /** A form that opens and closes has its buttons from the start, and settles its draft itself. */
  closing?: { onSaved: () => void; onCancel: () => void };
  className?: string;
  children: ReactNode | ((reviewed: Reviewed) => ReactNode);
}

const openItem = "callflow-review-open";

/** A form for a draft, with its conflicts and with what saving it would do. */
export function DraftForm<T extends Json>({ agent, draft, change, onTry, closing, ...props }: DraftFormProps<T>) {
  const blocked = draft.conflicts.length > 0;
  const reviewed = useReview(agent, draft.unsaved && !blocked ? change : undefined);
  const [open, setOpen] = useState(localStorage.getItem(openItem) === "true");
  const { review, error, stale } = reviewed;

  function toggle() {
    localStorage.setItem(openItem, String(!open));
    setOpen(!open);
  }

  return (
    <SaveForm
      label={props.label}
      className={props.className}
      save={props.save}
      idle={!closing && !draft.unsaved}
      blocked={blocked}
      edits={() => {
        onTry?.();
        return change;
      }}
      onSaved={closing?.onSaved ?? (() => draft.settle())}
      onCancel={() => {
        draft.discard();
        closing?.onCancel();
      }}
      above={
        <div className={classes("pending", stale && "stale")}>
          {blocked && <Conflicts conflicts={draft.conflicts} onMerge={draft.resolve} />}
          {open && review && <ReviewDetails review={review} />}
          {open && error && <Alert>{error}</Alert>}
        </div>
      }
      beside={
        (review || error) && (
          <button type="button" className={classes("verdict", stale && "stale")} aria-expanded={open} onClick={toggle}>
            <Verdict {...reviewed} />
            {open ? <ChevronDown /> : <ChevronUp />}
          </button>
        )
      }
    >
      {typeof props.children === "function" ? props.children(reviewed) : props.children}
    </SaveForm>
  );
}

/** The review in a few words: the worst that it has. */
function Verdict({ review }: Reviewed) {
  const say = (text: string, tone = "muted") => <span className={`clip ${tone}`}>{text}</span>;
  if (!review) return say("Can't be saved", "error");
  if (review.refused) return say("The flow would not run", "error");
  if (review.rules.length > 0) return say(`${count(review.rules.length, "rule")} would fail`, "error");
  if (review.impact?.changed) return say(`${count(review.impact.changed, "recent call")} would differ`, "warning");
  if (review.notInRetell.length > 0) return say("Not for Retell", "warning");
  if (review.diff) return say(review.diff.summary, review.diff.unreachable.length > 0 ? "warning" : "muted");
  const errors = review.problems.filter((problem) => problem.severity === "error").length;
  return errors > 0 ? say(`${count(errors, "error")} left`, "error") : say("The flow would run again", "passed");
}
