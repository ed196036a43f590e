import { Upload } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { messageOf, request, route, useAction } from "../api";
import { Alert, IconButton } from "../ui";
import { callCount } from "./words";

/** The server refuses more, and a browser would take its early answer for a lost connection. */
const largestFile = 64 << 20;

type Logs = ReturnType<typeof useLogs>;

/** Hands Retell's logs to the server, file by file. One that it refuses does not stop the rest. */
export function useLogs(agent: string, onChanged: () => void) {
  const { busy, error, run } = useAction();
  const [over, setOver] = useState(false);
  const url = route("agents", agent, "logs");

  const add = (files: File[]) =>
    run(async () => {
      const refusals: string[] = [];
      for (const file of files) {
        try {
          if (file.size > largestFile) throw new Error(`a file of logs may have up to ${largestFile >> 20} MiB`);
          await request("POST", url, file);
        } catch (failure) {
          refusals.push(`${file.name}: ${messageOf(failure)}`);
        }
      }
      onChanged();
      if (refusals.length > 0) throw new Error(refusals.join("\n"));
    });
  const remove = () => run(() => request("DELETE", url).then(onChanged));

  const dropZone = {
    onDragOver(drag: DragEvent) {
      if (!drag.dataTransfer.types.includes("Files")) return;
      drag.preventDefault();
      setOver(true);
    },
    onDragLeave: () => setOver(false),
    onDrop(drag: DragEvent) {
      if (drag.dataTransfer.files.length === 0) return;
      drag.preventDefault();
      setOver(false);
      void add([...drag.dataTransfer.files]);
    },
  };
  return { busy, error, over, add, remove, dropZone };
}

export function AddLogs({ logs }: { logs: Logs }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton
        icon={Upload}
        label="Add Retell's logs"
        disabled={logs.busy}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        hidden
        multiple
        type="file"
        accept=".json,.jsonl,.ndjson"
        onChange={({ target }) => {
          void logs.add([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function LogsNote({ logs, held }: { logs: Logs; held: number }) {
  return (
    <>
      <Alert>{logs.error}</Alert>
      {held > 0 && (
        <p className="bar muted">
          <span className="grow">With {callCount(held)} from Retell's logs, until the server stops.</span>
          <button type="button" className="quiet" onClick={logs.remove}>
            Remove logs
          </button>
        </p>
      )}
    </>
  );
}
