import { type ComponentProps, useId } from "react";
import { FieldHint } from "../../forms/controls";

interface FieldProps extends ComponentProps<"input"> {
  label: string;
  hint?: string;
}

export function Field({ label, hint, ...input }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="text-field"
        autoComplete="off"
        spellCheck={false}
        aria-describedby={hint && `${id}-hint`}
        {...input}
      />
      <FieldHint of={id} text={hint} />
    </div>
  );
}
