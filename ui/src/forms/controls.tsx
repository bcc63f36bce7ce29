import "./forms.css";

import { t } from "i18next";
import { Check, CircleAlert } from "lucide-react";
import { RadioGroup, Checkbox as RadixCheckbox, Switch as RadixSwitch } from "radix-ui";
import { type ComponentProps, useId } from "react";
import { errorMessage } from "../api/errors";
import { Button } from "../components/Button";

interface ToggleProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** For a setting that takes effect at once. */
export function Switch({ label, checked, onChange }: ToggleProps) {
  return (
    <RadixSwitch.Root className="toggle" aria-label={label} checked={checked} onCheckedChange={onChange}>
      <RadixSwitch.Thumb />
    </RadixSwitch.Root>
  );
}

/** The control whose id is `of` names `<id>-hint` as its description. */
export function FieldHint({ of, text }: { of: string; text?: string }) {
  return (
    text && (
      <p id={`${of}-hint`} className="muted">
        {text}
      </p>
    )
  );
}

export function Checkbox({ label, hint, checked, onChange }: ToggleProps & { hint?: string }) {
  const id = useId();
  return (
    <div className="check-option">
      <RadixCheckbox.Root
        id={id}
        aria-describedby={hint && `${id}-hint`}
        checked={checked}
        onCheckedChange={(state) => onChange(state === true)}
      >
        {checked && <Check />}
      </RadixCheckbox.Root>
      <label htmlFor={id}>{label}</label>
      <FieldHint of={id} text={hint} />
    </div>
  );
}

interface SegmentsProps<Value> {
  label: string;
  /** The label is already beside it. */
  bare?: boolean;
  /** Lays out the label and the choices. */
  className?: string;
  value: Value;
  options: readonly Value[];
  name: (option: Value) => string;
  onChange: (value: Value) => void;
}

/** One of a few choices, all in view. */
export function Segments<Value extends string>({
  label,
  bare,
  className = "labelled",
  value,
  options,
  name,
  onChange,
}: SegmentsProps<Value>) {
  return (
    <div className={className}>
      {!bare && <span aria-hidden>{label}</span>}
      <RadioGroup.Root
        className="segments"
        aria-label={label}
        value={value}
        onValueChange={(it) => onChange(it as Value)}
      >
        {options.map((option) => (
          <RadioGroup.Item key={option} value={option}>
            {name(option)}
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
    </div>
  );
}

interface SubmitProps extends ComponentProps<typeof Button> {
  /** Why it cannot be pressed yet. */
  blocked?: string | false;
  isBusy: boolean;
  onClick: () => void;
}

/** It keeps the focus while it cannot be pressed. */
export function Submit({ blocked, isBusy, onClick, ...props }: SubmitProps) {
  const whyNot = isBusy ? t("toast.starting") : blocked || undefined;
  return (
    <Button tone="primary" aria-disabled={!!whyNot} title={whyNot} onClick={whyNot ? undefined : onClick} {...props} />
  );
}

/** Why a form was refused. It stays open with what was typed. */
export function Refusal({ error, text = errorMessage(error) }: { error: unknown; text?: string }) {
  if (!error) return null;
  return (
    <p className="refusal" role="alert">
      <CircleAlert />
      {text}
    </p>
  );
}
