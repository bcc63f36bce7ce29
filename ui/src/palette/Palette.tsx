import "./palette.css";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Check, type LucideIcon, Search } from "lucide-react";
import { type ReactNode, useEffect, useId, useState } from "react";
import { everyAction, fullLabelOf, resolveAction } from "../actions/catalogue";
import type { Context } from "../actions/subject";
import { queries } from "../api/queries";
import type { SessionSummary } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { Dialog } from "../components/Dialog";
import { InlineError } from "../components/EmptyState";
import { focusWhenShown } from "../components/focus";
import { LIFECYCLE_ICONS } from "../components/icons";
import { describeChord } from "../components/keyboard";
import { TextField } from "../components/TextField";
import { WorkspaceLabel } from "../components/WorkspaceLabel";
import { formatWhen, sessionTitle } from "../i18n/format";
import { closeDialogThen } from "../state/dialog";
import { openSession } from "../state/navigation";

interface Option {
  key: string;
  icon: LucideIcon;
  label: string;
  detail: ReactNode;
  /** Without it, the option is disabled and `detail` says why. */
  run?: () => unknown;
}

function commandOptions(context: Context, query: string): Option[] {
  const wanted = query.toLowerCase();
  const startsSo = ({ label }: Option) => Number(label.toLowerCase().startsWith(wanted));
  return everyAction()
    .filter((action) => action.id !== "palette")
    .map((action) => {
      const [label, { run, reason }] = [fullLabelOf(action), resolveAction(action, context)];
      const keys = action.keys?.[0] && <kbd>{describeChord(action.keys[0])}</kbd>;
      const detail = reason ?? (action.checked?.() ? <Check /> : keys);
      return { key: action.id + label, icon: action.icon, label, detail, run };
    })
    .filter(({ label }) => wanted.split(/\s+/).every((word) => label.toLowerCase().includes(word)))
    .sort((a, b) => startsSo(b) - startsSo(a));
}

function sessionOption(session: SessionSummary): Option {
  return {
    key: session.targetKey,
    icon: LIFECYCLE_ICONS[session.lifecycle],
    label: sessionTitle(session),
    detail: (
      <>
        <WorkspaceLabel id={session.workspaceId} />
        <AgentLabel agent={session.agent} />
        <time>{formatWhen(session.updatedAt)}</time>
      </>
    ),
    run() {
      openSession(session);
      focusWhenShown("history");
    },
  };
}

/** `context` is where the focus was before the palette took it. */
export function Palette({ context }: { context: Context }) {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState(0);
  const [isEntered, setEntered] = useState(false);
  const id = useId();
  const query = text.trim();
  const titles = useQuery({ ...queries.titles(query), placeholderData: keepPreviousData });
  const isAnswered = !titles.isPending && !titles.isPlaceholderData;

  const commands = commandOptions(context, query);
  const groups = [
    { key: "commands", name: t("palette.commands"), options: commands.filter(({ run }) => run) },
    {
      key: "sessions",
      name: t(query ? "palette.conversations" : "palette.recent"),
      options: titles.data?.map(sessionOption) ?? [],
    },
  ];
  if (!query) groups.reverse();
  groups.push({ key: "disabled", name: t("palette.unavailable"), options: commands.filter(({ run }) => !run) });
  const options = groups.flatMap((group) => group.options);
  const index = Math.min(chosen, options.length - 1);
  const pick = (option?: Option) => option?.run && closeDialogThen(option.run);
  const moveTo = (next: number) => {
    setChosen(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
  };

  // Enter may come before the titles that match the last key.
  useEffect(() => {
    const isOnCommand = query && index < (groups[0]?.options.length ?? 0);
    if (!isEntered || !(isAnswered || isOnCommand)) return;
    setEntered(false);
    pick(options[index]);
  });

  return (
    <Dialog title={t("palette.title")} description={t("palette.placeholder")} wide>
      <div className="palette-field">
        <Search />
        <TextField
          role="combobox"
          aria-expanded={options.length > 0}
          aria-controls={id}
          aria-activedescendant={options[index] && `${id}-${index}`}
          aria-label={t("palette.placeholder")}
          placeholder={t("palette.placeholder")}
          value={text}
          onText={(typed) => {
            setText(typed);
            moveTo(0);
          }}
          onKeys={{
            ArrowDown: () => moveTo((index + 1) % options.length || 0),
            ArrowUp: () => moveTo((index - 1 + options.length) % options.length || 0),
            Enter: () => setEntered(true),
          }}
        />
      </div>
      <div id={id} className="palette-list" role="listbox" aria-label={t("palette.title")} hidden={!options.length}>
        {groups
          .filter((group) => group.options.length > 0)
          .map((group) => (
            // biome-ignore lint/a11y/useSemanticElements: A listbox cannot hold a fieldset.
            <div key={group.key} role="group" aria-label={group.name}>
              <div className="menu-heading" aria-hidden>
                {group.name}
              </div>
              {group.options.map((option) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: The field has the keyboard.
                <div
                  key={option.key}
                  id={`${id}-${options.indexOf(option)}`}
                  className="menu-item"
                  role="option"
                  aria-selected={option === options[index]}
                  aria-disabled={!option.run}
                  onPointerMove={() => setChosen(options.indexOf(option))}
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={() => pick(option)}
                >
                  <option.icon />
                  <span className="truncate grow">{option.label}</span>
                  <span className="facts muted">{option.detail}</span>
                </div>
              ))}
            </div>
          ))}
      </div>
      {titles.error && <InlineError error={titles.error} retry={titles.refetch} />}
      {options.length === 0 && (
        <p className="empty-state muted" role="status">
          {t("palette.none")}
        </p>
      )}
    </Dialog>
  );
}
