import { t } from "i18next";
import { Popover } from "radix-ui";
import { formatDate } from "../i18n/format";
import { FormChip } from "./Chip";
import { setControls, useControls } from "./controls";

const PRESETS = [
  ["anyTime", undefined],
  ["today", 0],
  ["week", -6],
  ["month", -29],
  ["year", -364],
] as const;

/** Local midnight, `days` later. */
function midnight(at: number, days: number): number {
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

function fieldValue(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function DateChip() {
  const { after, before } = useControls((controls) => controls.filter);
  // The filter ends before a midnight; people name the last day that they want.
  const days = { after: after ?? undefined, before: before == null ? undefined : midnight(before, -1) };
  const [first, last] = [days.after, days.before].map((day) => (day === undefined ? "" : formatDate(day, "date")));
  const choose = (side: keyof typeof days, value: string) => {
    const day = new Date(`${value}T00:00`).getTime();
    setControls({ filter: { [side]: Number.isNaN(day) ? undefined : midnight(day, side === "before" ? 1 : 0) } });
  };
  return (
    <FormChip name={t("searchFilter.date")} chosen={(first || last) && `${first} – ${last}`.trim()}>
      <div className="date-presets">
        {PRESETS.map(([name, back]) => (
          <Popover.Close
            key={name}
            className="menu-item"
            onClick={() =>
              setControls({
                filter: { after: back === undefined ? undefined : midnight(Date.now(), back), before: undefined },
              })
            }
          >
            {t(`searchFilter.${name}`)}
          </Popover.Close>
        ))}
      </div>
      {(["after", "before"] as const).map((side) => (
        <label key={side} className="date-field">
          {t(`searchFilter.${side}`)}
          <input
            className="text-field"
            type="date"
            name={side}
            max="9999-12-31"
            defaultValue={days[side] === undefined ? "" : fieldValue(days[side])}
            onChange={(event) => choose(side, event.target.value)}
          />
        </label>
      ))}
    </FormChip>
  );
}
