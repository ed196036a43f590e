import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { messageOf } from "../api";
import { classes, IconButton } from "../ui";

interface Message {
  text: string;
  failed?: boolean;
}

const shownFor = 5000;

/** Tells how something went that has no form to say it in. A failure stays until it is closed. */
export function useNotice() {
  const [message, setMessage] = useState<Message>();
  useEffect(() => {
    if (!message || message.failed) return;
    const timer = setTimeout(() => setMessage(undefined), shownFor);
    return () => clearTimeout(timer);
  }, [message]);
  return {
    tell: (text: string) => setMessage({ text }),
    fail: (failure: unknown) => setMessage({ text: messageOf(failure), failed: true }),
    notice: (
      <div className="graph-notice" role="status">
        {message?.text && (
          <p className={classes("row", message.failed && "error")}>
            {message.text}
            <IconButton icon={X} label="Dismiss" onClick={() => setMessage(undefined)} />
          </p>
        )}
      </div>
    ),
  };
}
