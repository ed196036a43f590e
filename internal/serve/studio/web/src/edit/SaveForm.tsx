import type { ReactNode } from "react";
import { useAction } from "../api";
import type { Edit } from "../types";
import { Alert, Dialog, Form } from "../ui";
import type { Save } from "../useAgent";
import type { Change } from "./save";

interface SaveFormProps {
  label: string;
  save: Save;
  /** Returns nothing while a field is wrong. */
  edits: () => Change | undefined;
  onSaved: () => void;
  onCancel: () => void;
  action?: string;
  className?: string;
  /** Nothing has changed yet. */
  idle?: boolean;
  /** It cannot be saved before something is decided. */
  blocked?: boolean;
  /** These go over the buttons, and after them. */
  above?: ReactNode;
  beside?: ReactNode;
  children: ReactNode;
}

export function SaveForm({ save, edits, onSaved, onCancel, action = "Save", idle, blocked, ...parts }: SaveFormProps) {
  const { busy, error, run } = useAction();
  async function submit(form: HTMLFormElement) {
    const wanted = idle || blocked ? undefined : edits();
    const invalid = form.querySelector('[aria-invalid="true"]');
    invalid?.closest("details")?.setAttribute("open", "");
    if (!wanted || invalid) return;
    await save(wanted);
    onSaved();
  }
  return (
    <Form label={parts.label} className={parts.className} onSubmit={(form) => run(() => submit(form))}>
      {parts.children}
      <footer className="actions stack tight" hidden={idle}>
        {parts.above}
        <Alert>{error}</Alert>
        <div className="row">
          <button
            type="submit"
            className={action === "Remove" ? "danger" : "primary"}
            aria-busy={busy}
            disabled={blocked}
          >
            {action}
          </button>
          <button
            type="button"
            onClick={() => {
              void run(async () => {}); // clears the error
              onCancel();
            }}
          >
            Cancel
          </button>
          {parts.beside}
        </div>
      </footer>
    </Form>
  );
}

/** Asks before something is taken out of the file. */
export function Remove(props: {
  name: string;
  note: string;
  save: Save;
  edits: () => Edit[];
  onClose: (removed: boolean) => void;
}) {
  const { name, note, save, edits, onClose } = props;
  return (
    <Dialog title={`Remove ${name}?`} onClose={() => onClose(false)}>
      <SaveForm
        label="Remove"
        action="Remove"
        save={save}
        edits={edits}
        onSaved={() => onClose(true)}
        onCancel={() => onClose(false)}
      >
        <p>{note}</p>
      </SaveForm>
    </Dialog>
  );
}
