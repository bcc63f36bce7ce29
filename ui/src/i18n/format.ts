import i18next, { t } from "i18next";
import type { Workspace } from "../bindings";
import { asLiteral } from "../text/display";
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

const inUnit = (unit: string) => ({ style: "unit", unit, maximumSignificantDigits: 2 }) as const;

const NUMBER_STYLES = {
  exact: {},
  rough: { notation: "compact", maximumSignificantDigits: 3 },
  kB: inUnit("kilobyte"),
  MB: inUnit("megabyte"),
  GB: inUnit("gigabyte"),
} satisfies Record<string, Intl.NumberFormatOptions>;

/** The system's regional habits, as long as they belong to the window's language. */
function locale(): string {
  return navigator.language.startsWith(`${i18next.language}-`) ? navigator.language : i18next.language;
}

/** A format takes far longer to make than to use. */
function kept<Options, Format>(
  Kind: new (locale: string, options: Options) => Format,
  styles: Record<string, Options>,
) {
  const formats = new Map<string, Format>();
  return (style: string): Format => {
    const key = `${i18next.language} ${style}`;
    const format = formats.get(key) ?? new Kind(locale(), styles[style] as Options);
    formats.set(key, format);
    return format;
  };
}

const dateFormat = kept<Intl.DateTimeFormatOptions, Intl.DateTimeFormat>(Intl.DateTimeFormat, DATE_STYLES);
const numberFormat = kept<Intl.NumberFormatOptions, Intl.NumberFormat>(Intl.NumberFormat, NUMBER_STYLES);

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
  return numberFormat("exact").format(value);
}

/** As in 1.2M. */
export function formatRoughly(value: number): string {
  return numberFormat("rough").format(value);
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e6 ? ["kB", 1e3] : bytes < 1e9 ? ["MB", 1e6] : ["GB", 1e9];
  return numberFormat(unit).format(bytes / size);
}

export function sessionTitle({ title }: { title: string | null }): string {
  return asLiteral(title ?? "") || t("session.untitled");
}

/** The library names its default workspace in English. */
export function workspaceName({ name, isDefault }: Pick<Workspace, "name" | "isDefault">): string {
  return isDefault && name === en.workspace.default ? t("workspace.default") : asLiteral(name);
}

/** Keeps a user's text from reordering the sentence that it is put into. */
export function isolate(text: string): string {
  return `\u2068${asLiteral(text)}\u2069`;
}
