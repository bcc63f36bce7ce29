import "./palette.css";

import { t } from "i18next";
import { everyAction, fullLabelOf, type MenuName, menuOf } from "../actions/catalogue";
import { Dialog } from "../components/Dialog";
import { describeChord } from "../components/keyboard";

const MENUS: MenuName[] = ["help", "go", "conversation", "edit", "view", "workspace", "file"];

/** The list handles these itself, so they are no actions. */
const LIST_KEYS = [
  ["move", ["ArrowUp", "ArrowDown"]],
  ["extend", ["Shift+ArrowUp", "Shift+ArrowDown"]],
  ["toggle", ["Space"]],
  ["fold", ["ArrowLeft", "ArrowRight"]],
  ["enter", ["Enter"]],
  ["menu", ["Shift+F10"]],
] as const;

type Row = [label: string, keys: readonly string[]];

export function ShortcutSheet() {
  const rowsOf = (menu: MenuName) =>
    everyAction().flatMap((action): Row[] =>
      action.keys && menuOf(action) === menu ? [[fullLabelOf(action), action.keys.slice(0, 1)]] : [],
    );
  return (
    <Dialog title={t("action.shortcuts")} description={t("sheet.hint")} wide>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard has to be able to scroll it. */}
      <section className="sheet" tabIndex={0} aria-label={t("action.shortcuts")}>
        <div>
          <Keys name={t("sheet.list")} rows={LIST_KEYS.map(([name, keys]) => [t(`sheet.${name}`), keys])} />
          {MENUS.map((menu) => (
            <Keys key={menu} name={t(`menu.${menu}`)} rows={rowsOf(menu)} />
          ))}
        </div>
      </section>
    </Dialog>
  );
}

function Keys({ name, rows }: { name: string; rows: Row[] }) {
  if (rows.length === 0) return null;
  return (
    <section>
      <h3>{name}</h3>
      <dl>
        {rows.map(([label, keys]) => (
          <div key={label}>
            <dt className="truncate grow">{label}</dt>
            {keys.map((chord) => (
              <dd key={chord}>
                <kbd>{describeChord(chord)}</kbd>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
