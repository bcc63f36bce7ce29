import { t } from "i18next";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { IconButton } from "../components/Button";
import { describeChord } from "../components/keyboard";
import type { Action } from "./action";
import { openMenu } from "./menu";
import { availableActions } from "./registry";
import type { Context } from "./subject";

/** A button for each of `ids` that applies in `context`. */
export function ActionButtons({ ids, context }: { ids: Action["id"][]; context: Context }) {
  return availableActions(context, (action) => ids.includes(action.id)).map(({ id, icon, keys, run }) => {
    const label = t(`action.${id}`);
    const title = keys?.[0] ? `${label} (${describeChord(keys[0])})` : label;
    return <IconButton key={id} icon={icon} label={label} title={title} data-action={id} onClick={run} />;
  });
}

interface MenuButtonProps {
  context?: Context;
  groups: Action["group"][];
  icon?: LucideIcon;
  label?: string;
}

export function MenuButton({ context = {}, groups, icon = Ellipsis, label = t("common.more") }: MenuButtonProps) {
  return (
    <IconButton
      icon={icon}
      label={label}
      aria-haspopup="menu"
      onClick={(event) => openMenu(event.currentTarget.getBoundingClientRect(), context, groups)}
    />
  );
}
