import "./ai.css";

import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "../components/Button";

interface ChoiceProps extends Omit<ComponentProps<typeof Button>, "value"> {
  value?: string | null;
  options: { value: string; label: string; detail?: string }[];
  onChoose: (value: string) => void;
  /** Places the focus, which otherwise goes back to the button. */
  onClosed?: () => void;
  /** Menu items below the options. */
  footer?: ReactNode;
}

/** A button that opens a list to pick one from. */
export function Choice({ value, options, onChoose, onClosed, footer, children, ...button }: ChoiceProps) {
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button className="button choice" {...button}>
          <span className="truncate">{children}</span>
          <ChevronDown />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="popup menu choices"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          loop
          onCloseAutoFocus={(event) => {
            if (!onClosed) return;
            event.preventDefault();
            onClosed();
          }}
        >
          <DropdownMenu.RadioGroup value={value ?? undefined} onValueChange={onChoose}>
            {options.map(({ value, label, detail }) => (
              <DropdownMenu.RadioItem key={value} className="menu-item" value={value} textValue={label}>
                <Check />
                <span className="truncate grow">{label}</span>
                <small className="muted">{detail}</small>
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
          {footer && options.length > 0 && <DropdownMenu.Separator />}
          {footer}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
