import { t } from "i18next";
import { CircleHelp } from "lucide-react";
import { Popover } from "radix-ui";
import { IconButton } from "../components/Button";
import { Panel } from "./Chip";

const EXAMPLES = [
  ["phrase", '"exact words"'],
  ["exclude", "-draft"],
  ["agent", "agent:codex"],
  ["workspace", 'in:"my project"'],
  ["date", "after:2026-01-31"],
  ["role", "role:user"],
  ["output", "output:no"],
  ["file", "file:src/main.rs"],
  ["lifecycle", "is:archived"],
] as const;

export function SyntaxHelp() {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <IconButton icon={CircleHelp} label={t("syntax.title")} />
      </Popover.Trigger>
      <Panel label={t("syntax.title")} align="center">
        <p>{t("syntax.hint")}</p>
        <dl className="syntax">
          {EXAMPLES.map(([name, example]) => (
            <div key={name}>
              <dt className="selectable">{example}</dt>
              <dd className="muted">{t(`syntax.${name}`)}</dd>
            </div>
          ))}
        </dl>
      </Panel>
    </Popover.Root>
  );
}
