import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu, Popover } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

interface ChipProps extends ComponentProps<"button"> {
  name: string;
  /** What is chosen, if anything. It is shown in place of the name. */
  chosen?: string | null;
}

function Chip({ name, chosen, ...props }: ChipProps) {
  const label = chosen ? `${name}: ${chosen}` : name;
  return (
    <button type="button" className="chip" aria-label={label} title={label} data-on={!!chosen || undefined} {...props}>
      <span className="truncate">{chosen || name}</span>
      <ChevronDown />
    </button>
  );
}

interface ChoiceChipProps<Value> {
  name: string;
  /** The label of choosing nothing. */
  any: string;
  choices: [value: Value, label: string][];
  value?: Value | null;
  onChoose: (value?: Value) => void;
}

export function ChoiceChip<Value extends string>({ name, any, choices, value, onChoose }: ChoiceChipProps<Value>) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Chip name={name} chosen={choices.find(([it]) => it === value)?.[1]} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popup menu chip-menu" align="start" sideOffset={4} collisionPadding={8} loop>
          <DropdownMenu.RadioGroup value={value ?? ""} onValueChange={(it) => onChoose((it as Value) || undefined)}>
            {[["", any] as const, ...choices].map(([it, label]) => (
              <DropdownMenu.RadioItem key={it} className="menu-item" value={it}>
                <span className="grow truncate">{label}</span>
                {it === (value ?? "") && <Check />}
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function FormChip({ name, chosen, children }: { name: string; chosen?: string | null; children: ReactNode }) {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Chip name={name} chosen={chosen} />
      </Popover.Trigger>
      <Panel label={name}>{children}</Panel>
    </Popover.Root>
  );
}

export function Panel({ label, ...props }: { label: string } & Popover.PopoverContentProps) {
  return (
    <Popover.Portal>
      <Popover.Content
        className="popup search-panel"
        aria-label={label}
        align="start"
        sideOffset={4}
        collisionPadding={8}
        {...props}
      />
    </Popover.Portal>
  );
}

export function ToggleChip({ name, isOn, onToggle }: { name: string; isOn: boolean; onToggle: () => void }) {
  return (
    <button type="button" className="chip" aria-pressed={isOn} data-on={isOn || undefined} onClick={onToggle}>
      {name}
    </button>
  );
}
