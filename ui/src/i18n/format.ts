import i18next, { t } from "i18next";
import type { Workspace } from "../bindings";
import { en } from "./en";

const DATE_STYLES = {
  time: { timeStyle: "short" },
  day: { month: "short", day: "numeric" },
  month: { month: "short" },
  monthAndYear: { month: "long", year: "numeric" },
  weekday: { weekday: "short" },
  date: { dateStyle: "medium" },
  full: { dateStyle: "medium", timeStyle: "short" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const dateFormats = new Map<string, Intl.DateTimeFormat>();

/** The system's regional habits, as long as they belong to the window's language. */
function locale(): string {
  return navigator.language.startsWith(`${i18next.language}-`) ? navigator.language : i18next.language;
}

function dateFormat(style: keyof typeof DATE_STYLES): Intl.DateTimeFormat {
  const key = `${i18next.language} ${style}`;
  const format = dateFormats.get(key) ?? new Intl.DateTimeFormat(locale(), DATE_STYLES[style]);
  dateFormats.set(key, format);
  return format;
}

export function formatDate(at: number, style: keyof typeof DATE_STYLES = "full"): string {
  return Number.isNaN(new Date(at).getTime()) ? "" : dateFormat(style).format(at);
}

export function formatDays(first: number, last: number): string {
  if ([first, last].some((at) => Number.isNaN(new Date(at).getTime()))) return "";
  return dateFormat("date").formatRange(first, Math.max(first, last));
}

/** As short as it can be while still clear. It is not relative, so that no timer has to keep it true. */
export function formatWhen(at: number): string {
  const [then, now] = [new Date(at), new Date()];
  if (then.toDateString() === now.toDateString()) return formatDate(at, "time");
  return formatDate(at, then.getFullYear() === now.getFullYear() ? "day" : "date");
}

export function formatNumber(value: number): string {
  return value.toLocaleString(locale());
}

/** As in 1.2M. */
export function formatRoughly(value: number): string {
  return value.toLocaleString(locale(), { notation: "compact", maximumSignificantDigits: 3 });
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e6 ? ["kilobyte", 1e3] : bytes < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9];
  return (bytes / size).toLocaleString(locale(), { style: "unit", unit, maximumSignificantDigits: 2 });
}

export function sessionTitle({ title }: { title: string | null }): string {
  return title || t("session.untitled");
}

/** The library names its default workspace in English. */
export function workspaceName({ name, isDefault }: Pick<Workspace, "name" | "isDefault">): string {
  return isDefault && name === en.workspace.default ? t("workspace.default") : name;
}

/** Keeps a user's text from reordering the sentence that it is put into. */
export function isolate(text: string): string {
  return `\u2068${text}\u2069`;
}
