import type { ComponentProps } from "react";
import { isComposing } from "./keyboard";

interface TextFieldProps extends ComponentProps<"input"> {
  onText: (text: string) => void;
  /** Handlers by key name. None runs for a key that an input method uses. */
  onKeys?: Record<string, () => void>;
}

export function TextField({ onText, onKeys, ...props }: TextFieldProps) {
  return (
    <input
      className="text-field"
      autoComplete="off"
      spellCheck={false}
      onChange={(event) => onText(event.target.value)}
      onKeyDown={(event) => {
        const handler = onKeys?.[event.key];
        if (!handler || isComposing(event.nativeEvent)) return;
        event.preventDefault();
        handler();
      }}
      {...props}
    />
  );
}
