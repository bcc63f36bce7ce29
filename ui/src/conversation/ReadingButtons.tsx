import { t } from "i18next";
import { IconButton } from "../components/Button";
import { describeChord } from "../components/keyboard";
import { useReader, useReadingPreferences } from "../state/reader";
import { readingActions } from "./readingActions";

export function ReadingButtons() {
  // The actions are bound from both of these.
  useReadingPreferences();
  useReader((reader) => reader.stepPrompt);
  return readingActions
    .filter((action) => action.group === "reading")
    .map(({ id, icon, keys, checked, bind }) => (
      <IconButton
        key={id}
        icon={icon}
        label={t(`action.${id}`)}
        title={`${t(`action.${id}`)} (${describeChord(keys?.[0] ?? "")})`}
        aria-pressed={checked?.()}
        data-action={id}
        onClick={bind({}) || undefined}
      />
    ));
}
