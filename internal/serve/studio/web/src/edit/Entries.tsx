import { type LucideIcon, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { at, type Fields, fieldsOf, mapsOf, type Path, textOf } from "../json";
import type { Agent, Edit } from "../types";
import { Dialog, IconButton } from "../ui";
import type { Save } from "../useAgent";
import { DraftForm } from "./DraftForm";
import { draftKey, keysUnder, partsOf, useDrafts } from "./drafts";
import { append } from "./edits";
import type { Editing } from "./fields";
import { idOf, newId } from "./forms";
import { Remove } from "./SaveForm";
import { Unsaved } from "./Unsaved";
import { useDraft } from "./useDraft";

type Errors = Record<string, string>;

export interface EntryFormProps extends Editing {
  errors: Errors;
  /** A save has been tried, so what is missing may be pointed out. */
  tried: boolean;
}

/** What sets a list of servers apart from one of functions. Stored is the entry as the file has it, if it does. */
export interface EntryKind {
  describe: (entry: Fields) => { icon: LucideIcon; title: string; note: string };
  errorsOf: (value: Fields, stored: Fields | undefined, others: Fields[]) => Errors;
  toStore: (value: Fields, stored: Fields | undefined) => Fields;
  fields: (props: EntryFormProps) => ReactNode;
  removal: { note: string; edits?: (entry: Fields) => Edit[] };
}

interface EntriesProps {
  agent: Agent;
  save: Save;
  list: Path;
  /** Starts the keys of the entries' drafts. */
  owner: string[];
  kind: EntryKind;
  adder: (add: (blank: Fields) => void) => ReactNode;
}

const nameOf = (entry: Fields) => textOf(entry.name ?? entry.id) || "No name";

/** A list of the file whose entries are edited one at a time. */
export function Entries(props: EntriesProps) {
  const { agent, save, list, owner, kind, adder } = props;
  const [open, setOpen] = useState<{ key: string; blank: Fields }>();
  const [removing, setRemoving] = useState<string>();
  const drafts = useDrafts((all) => all);
  const entries = mapsOf(at(agent.source, list));
  const keys = entries.map((entry, index) => {
    const isRepeat = entries.findIndex((other) => idOf(other) === idOf(entry)) < index;
    return draftKey(...owner, isRepeat ? `${idOf(entry)} ${index}` : idOf(entry));
  });
  const removed = entries[keys.indexOf(removing ?? "")];
  return (
    <div className="stack tight">
      {[...new Set([...keys, ...keysUnder(drafts, ...owner)])].map((key, index) => {
        const entry = entries[index] ?? fieldsOf(drafts.get(key)?.value);
        const { icon: Icon, note } = kind.describe(entry);
        return (
          <div key={key} className="box row">
            <Icon />
            <span className="grow">
              <strong className="clip">{nameOf(entry)}</strong>
              <small className="muted clip">{note}</small>
            </span>
            <Unsaved under={partsOf(key)} />
            <IconButton icon={Pencil} label={`Edit ${nameOf(entry)}`} onClick={() => setOpen({ key, blank: entry })} />
            {entries[index] && (
              <IconButton icon={Trash2} label={`Remove ${nameOf(entry)}`} onClick={() => setRemoving(key)} />
            )}
          </div>
        );
      })}
      {adder((blank) => setOpen({ key: draftKey(...owner, idOf(blank) || newId("new")), blank }))}
      {open && (
        <EntryDialog
          {...props}
          open={open}
          entries={entries}
          index={keys.indexOf(open.key)}
          onClose={(stillOpen) => setOpen(stillOpen ? { ...open, key: stillOpen } : undefined)}
        />
      )}
      {removed && (
        <Remove
          name={nameOf(removed)}
          note={kind.removal.note}
          save={save}
          edits={() => [...(kind.removal.edits?.(removed) ?? []), { path: [...list, `${entries.indexOf(removed)}`] }]}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </div>
  );
}

interface EntryDialogProps extends EntriesProps {
  open: { key: string; blank: Fields };
  entries: Fields[];
  /** It is -1 for an entry that the file does not have. */
  index: number;
  /** With a key, the dialog stays open on that draft. */
  onClose: (stillOpen?: string) => void;
}

function EntryDialog({ agent, save, list, owner, kind, open, entries, index, onClose }: EntryDialogProps) {
  const stored = entries[index];
  const draft = useDraft(open.key, stored, open.blank);
  const [tried, setTried] = useState(false);
  const { value, onChange } = draft;
  const others = entries.filter((other) => other !== stored);
  const errors = kind.errorsOf(value, stored, others);
  const entry = kind.toStore(value, stored);
  const edit = stored ? { path: [...list, String(index)], value: entry } : append(agent, list, entry);
  const { title } = kind.describe(value);

  function onSaved() {
    const key = draftKey(...owner, idOf(entry));
    onClose(draft.settle(key) ? key : undefined);
  }

  return (
    <Dialog title={title} onClose={() => onClose()}>
      <DraftForm
        label={title}
        agent={agent}
        save={save}
        draft={draft}
        change={Object.values(errors).some(Boolean) ? undefined : [edit]}
        onTry={() => setTried(true)}
        closing={{ onSaved, onCancel: () => onClose() }}
      >
        {kind.fields({ value, onChange, errors, tried })}
      </DraftForm>
    </Dialog>
  );
}
