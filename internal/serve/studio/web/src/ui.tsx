import { type LucideIcon, X } from "lucide-react";
import { cloneElement, type ReactElement, type ReactNode, useEffect, useId, useRef } from "react";

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(" ");

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  children: ReactElement<{ id?: string; "aria-invalid"?: boolean; "aria-describedby"?: string }>;
}

/** A control with its label. An error outlines it in red. */
export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
      <small id={`${id}-note`} className={error ? "invalid" : "muted"} aria-live="polite">
        {error || hint}
      </small>
    </div>
  );
}

export function Alert({ children }: { children: ReactNode }) {
  return children ? (
    <p className="alert" role="alert">
      {children}
    </p>
  ) : null;
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}

export function IconButton({ icon: Icon, label, onClick, disabled }: IconButtonProps) {
  return (
    <button type="button" className="icon" title={label} aria-label={label} onClick={onClick} disabled={disabled}>
      <Icon />
    </button>
  );
}

interface OptionsProps<T> {
  label: string;
  value: T;
  options: { value: T; label: string; disabled?: boolean }[];
  onChange: (value: T) => void;
}

/** Radio buttons, drawn side by side. */
export function Options<T>({ label, value, options, onChange }: OptionsProps<T>) {
  const name = useId();
  return (
    <div className="options" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.label}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}

export function Form(props: {
  className?: string;
  label?: string;
  onSubmit: (form: HTMLFormElement) => void;
  children: ReactNode;
}) {
  return (
    <form
      noValidate
      className={props.className ?? "stack"}
      aria-label={props.label}
      onSubmit={(submit) => {
        submit.preventDefault();
        submit.stopPropagation();
        const form = submit.currentTarget;
        props.onSubmit(form);
        // After the render that marks what is wrong.
        setTimeout(() => form.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus());
      }}
    >
      {props.children}
    </form>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, select, form button")?.focus();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header className="row">
        <h2 className="grow">{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

/** A ref for the control that takes the focus when it appears, without pulling it from other work. */
export function focusInPanel(element: HTMLElement | null) {
  const active = document.activeElement;
  if (active === document.body || element?.closest('[role="tabpanel"]')?.contains(active)) element?.focus();
}

/** Whether a key press belongs to a field or a dialog, and not to the page. */
export const isTyping = (key: Event): boolean =>
  Boolean((key.target as Element).closest("input:not([type=radio]), textarea, select, dialog, [contenteditable]"));

/** Also selects what the control holds, so that typing replaces it. */
export function selectInPanel(element: HTMLElement | null) {
  focusInPanel(element);
  if (element instanceof HTMLInputElement && element === document.activeElement) element.select();
}
