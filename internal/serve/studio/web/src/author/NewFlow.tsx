import { FileUp } from "lucide-react";
import { useState } from "react";
import { request, route, useAction, useLoaded } from "../api";
import { Alert, count, Dialog, Field, Form, Options } from "../ui";
import { slugOf, unusedName } from "./names";

type Origin = "blank" | "example" | "upload";

interface Example {
  name: string;
  about: string;
  scenarios: number;
}

/** The server's limit. A browser may show a refusal in mid-upload as a lost connection. */
const mostMebibytes = 16;

interface NewFlowProps {
  taken: string[];
  onCreated: (id: string) => void;
  onClose: () => void;
}

export function NewFlow({ taken, onCreated, onClose }: NewFlowProps) {
  const examples = useLoaded<Example[]>(route("examples")).data ?? [];
  const [origin, setOrigin] = useState<Origin>("blank");
  const [picked, setPicked] = useState<string>();
  const [file, setFile] = useState<File>();
  const [typed, setTyped] = useState<string>();
  const { busy, error, run } = useAction();
  const example = picked ?? examples[0]?.name;
  const fileStem = slugOf(file?.name.replace(/\.\w+$/, "") ?? "", "-").slice(0, 50);
  const suggested = { blank: "", example, upload: fileStem }[origin] || "new-flow";
  const name = typed ?? unusedName(suggested, "-", taken);

  function send(): Promise<{ id: string }> {
    const id = name.trim().replace(/\s+/g, "-");
    if (origin === "example" && !example) throw new Error("Choose an example first.");
    if (origin !== "upload") {
      return request("POST", route("agents"), { name: id, example: origin === "example" ? example : undefined });
    }
    if (!file) throw new Error("Choose a file first.");
    if (file.size > mostMebibytes << 20) throw new Error(`The file is larger than the limit of ${mostMebibytes} MiB.`);
    return request("POST", `${route("uploads")}?${new URLSearchParams({ name: id, file: file.name })}`, file);
  }

  async function create() {
    onCreated((await send()).id);
    onClose();
  }

  return (
    <Dialog title="New flow" onClose={onClose}>
      <Form label="New flow" onSubmit={() => run(create)}>
        <Options
          label="Start from"
          value={origin}
          onChange={setOrigin}
          options={[
            { value: "blank", label: "Blank" },
            { value: "example", label: "An example" },
            { value: "upload", label: "An export" },
          ]}
        />
        {origin === "blank" && <p className="muted">A greeting and a goodbye, in a short YAML file.</p>}
        {origin === "example" && <Examples examples={examples} chosen={example} onChoose={setPicked} />}
        {origin === "upload" && <FileDrop file={file} onFile={setFile} />}
        <Field label="Name" hint="The agent's id, and the name of its file in the flows folder.">
          <input
            value={name}
            autoComplete="off"
            spellCheck={false}
            onChange={(change) => setTyped(change.target.value)}
          />
        </Field>
        <footer className="actions stack tight">
          <Alert>{error}</Alert>
          <div className="row">
            <button type="submit" className="primary" aria-busy={busy}>
              Create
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

function Examples(props: { examples: Example[]; chosen?: string; onChoose: (name: string) => void }) {
  return (
    <div className="stack tight" role="radiogroup" aria-label="Example">
      {props.examples.map(({ name, about, scenarios }) => (
        <label key={name} className="choice box row">
          <input type="radio" name="example" checked={name === props.chosen} onChange={() => props.onChoose(name)} />
          <span className="grow">
            <strong>{name}</strong>
            <small className="muted">{about}</small>
          </span>
          <span className="chip muted">{count(scenarios, "scenario")}</span>
        </label>
      ))}
    </div>
  );
}

/** The input covers the box unseen, so that a click and a drop are both the browser's own. */
function FileDrop({ file, onFile }: { file?: File; onFile: (file?: File) => void }) {
  return (
    <div className="file-drop">
      <FileUp />
      <strong className="clip">{file?.name ?? "Drop a file here, or choose one"}</strong>
      <small className="muted">
        A Retell export or a callflow file, in JSON or YAML, of up to {mostMebibytes} MiB. It is kept as it is.
      </small>
      <input type="file" aria-label="File" onChange={(change) => onFile(change.target.files?.[0] ?? file)} />
    </div>
  );
}
