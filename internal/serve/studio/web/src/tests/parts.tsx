import { CircleAlert, CircleCheck, CircleDashed, CircleX, Square } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api";
import { Alert, Dialog, Form } from "../ui";
import type { Job, Status } from "./types";

/** A scenario's or an eval's name. */
export const titleOf = (file: string): string => file.replace(/^.*\/|\.(scenario|eval)\.\w+$/g, "");

export function StatusIcon({ status }: { status?: Status }) {
  if (!status) return <CircleDashed className="muted" aria-label="not run" />;
  const [Icon, tone] = (
    { passed: [CircleCheck, "passed"], failed: [CircleX, "error"], error: [CircleAlert, "warning"] } as const
  )[status];
  return <Icon className={tone} aria-label={status} />;
}

interface QuestionProps {
  title: string;
  action: string;
  danger?: boolean;
  onAnswer: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that closes once its action has worked, and shows the refusal if not. */
export function Question({ title, action, danger, onAnswer, onClose, children }: QuestionProps) {
  const { busy, error, run } = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={() => run(() => onAnswer().then(onClose))}>
        {children}
        <footer className="actions stack tight">
          <Alert>{error}</Alert>
          <div className="row">
            <button type="submit" className={danger ? "danger" : "primary"} aria-busy={busy}>
              {action}
            </button>
            <button type="button" onClick={onClose}>
              Cancel
            </button>
          </div>
        </footer>
      </Form>
    </Dialog>
  );
}

export function Progress({ job, onStop }: { job: Job; onStop: () => void }) {
  return (
    <div className="row" role="status">
      <span className="waiting" />
      <span className="muted grow">{job.progress || "Starting…"}</span>
      <button type="button" onClick={onStop}>
        <Square /> Stop
      </button>
    </div>
  );
}
