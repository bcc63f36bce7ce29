import "./ai.css";

import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ComponentProps, useRef } from "react";
import { Button } from "../components/Button";

interface ChoiceProps extends Omit<ComponentProps<typeof Button>, "value"> {
  value?: string | null;
  options: { value: string; label: string; detail?: string }[];
  onChoose: (value: string) => void;
  /** Places the focus, which otherwise goes back to the button. */
  onClosed?: () => void;
  /** An item below the options. It runs last, so that a dialog knows where to return the focus. */
  more?: { icon: LucideIcon; label: string; run: () => void };
}

/** A button that opens a list to pick one from. */
export function Choice({ value, options, onChoose, onClosed, more, children, ...button }: ChoiceProps) {
  const wantsMore = useRef(false);
  return (
    <DropdownMenu.Root modal={false}>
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
            if (onClosed) event.preventDefault();
            onClosed?.();
            if (wantsMore.current) more?.run();
            wantsMore.current = false;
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
          {more && options.length > 0 && <DropdownMenu.Separator />}
          {more && (
            <DropdownMenu.Item
              className="menu-item"
              onSelect={() => {
                wantsMore.current = true;
              }}
            >
              <more.icon />
              {more.label}
            </DropdownMenu.Item>
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
