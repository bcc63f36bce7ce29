import { t } from "i18next";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Day } from "../bindings";
import { IconButton } from "../components/Button";
import { formatDate } from "../i18n/format";
import { useListFilter } from "../state/listing";
import { leadTo } from "./lead";

const WEEKS = 53;
const LEVELS = [0, 1, 2, 3, 4];
const STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  ArrowLeft: -7,
  ArrowRight: 7,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

/** Local midnights, from a Monday to today, or to the Sunday that ends an earlier page. */
function datesOfPage(pagesBack: number): Date[] {
  const now = new Date();
  const monday = now.getDate() - ((now.getDay() + 6) % 7) - 7 * (WEEKS * (pagesBack + 1) - 1);
  const dates = Array.from(
    { length: WEEKS * 7 },
    (_, day) => new Date(now.getFullYear(), now.getMonth(), monday + day),
  );
  return dates.filter((date) => date <= now);
}

const countLabel = (count: number) => t("overview.afterDate", { conversations: t("session.count", { count }) });

export function Calendar({ days }: { days: Day[] }) {
  const [pagesBack, setPagesBack] = useState(0);
  const [cursor, setCursor] = useState(Number.POSITIVE_INFINITY);
  const listed = useListFilter((filter) => filter.after);
  const dates = datesOfPage(pagesBack);
  const byStart = new Map(days.map((day) => [day.start, day]));
  const active = dates.flatMap((date) => byStart.get(date.getTime()) ?? []);
  const most = Math.max(1, ...active.map((day) => day.sessions));
  // Translating for each day would be half of the time that the page takes.
  const counts = [...new Set([0, ...active.map((day) => day.sessions)])];
  const countLabels = new Map(counts.map((count) => [count, countLabel(count)]));
  const [first, last] = [Number(dates[0]), Number(dates.at(-1))];
  const hasEarlier = (days[0]?.start ?? first) < first;
  const within = (index: number) => Math.max(0, Math.min(dates.length - 1, index));

  const move = (event: KeyboardEvent<HTMLElement>) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll("button")[within(within(cursor) + step)]?.focus();
  };

  return (
    <section className="calendar">
      <header>
        <h2>{t("overview.activity")}</h2>
        <span className="muted grow">{t("overview.activeDays", { count: active.length })}</span>
        <span className="muted">{`${formatDate(first, "date")} – ${formatDate(last, "date")}`}</span>
        {(hasEarlier || pagesBack > 0) && (
          <span>
            <IconButton
              icon={ChevronLeft}
              label={t("overview.earlier")}
              aria-disabled={!hasEarlier}
              onClick={() => hasEarlier && setPagesBack(pagesBack + 1)}
            />
            <IconButton
              icon={ChevronRight}
              label={t("overview.later")}
              aria-disabled={pagesBack === 0}
              onClick={() => setPagesBack(Math.max(0, pagesBack - 1))}
            />
          </span>
        )}
      </header>
      <div className="calendar-grid">
        <Labels dates={dates} />
        <div className="calendar-days" role="toolbar" aria-label={t("overview.activity")} onKeyDown={move}>
          {dates.map((date, index) => {
            const at = date.getTime();
            const day = byStart.get(at);
            const count = day?.sessions ?? 0;
            const label = formatDate(at, "date") + countLabels.get(count);
            return (
              <button
                key={at}
                type="button"
                data-level={Math.ceil(Math.sqrt(count / most) * (LEVELS.length - 1))}
                tabIndex={index === within(cursor) ? 0 : -1}
                title={label}
                aria-label={label}
                aria-disabled={!day}
                aria-current={at === listed}
                onFocus={() => setCursor(index)}
                onClick={() => day && leadTo({ after: day.start, before: day.end })}
              />
            );
          })}
        </div>
      </div>
      <footer className="muted" aria-hidden>
        {t("overview.less")}
        {LEVELS.map((level) => (
          <i key={level} data-level={level} />
        ))}
        {t("overview.more")}
      </footer>
    </section>
  );
}

function Labels({ dates }: { dates: Date[] }) {
  return dates.flatMap((date, index) => {
    const [at, column] = [date.getTime(), Math.floor(index / 7) + 2];
    return [
      index < 6 && index % 2 === 0 && (
        <span key={`weekday ${at}`} className="weekday" style={{ gridArea: `${index + 2} / 1` }} aria-hidden>
          {formatDate(at, "weekday")}
        </span>
      ),
      index % 7 === 0 && date.getDate() <= 7 && column < WEEKS && (
        <span key={`month ${at}`} style={{ gridArea: `1 / ${column} / 2 / span 3` }} aria-hidden>
          {formatDate(at, "month")}
        </span>
      ),
    ].filter(Boolean);
  });
}
