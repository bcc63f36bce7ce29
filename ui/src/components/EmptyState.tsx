import { t } from "i18next";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { errorMessage } from "../api/errors";
import { Button } from "./Button";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  hint?: string;
  role?: "status" | "alert";
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, hint, role = "status", children }: EmptyStateProps) {
  return (
    <div className="empty-state" role={role}>
      <Icon />
      <strong>{title}</strong>
      {hint && <p className="muted">{hint}</p>}
      {children}
    </div>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <EmptyState icon={CircleAlert} role="alert" title={t("empty.failed")} hint={errorMessage(error)}>
      <Button onClick={() => retry()}>{t("common.retry")}</Button>
    </EmptyState>
  );
}

/** Appears only after a moment, so that a quick read does not flash. */
export function LoadingState({ label = t("common.loading") }: { label?: string }) {
  return (
    <div className="empty-state loading-state muted" role="status">
      {label}
    </div>
  );
}

/** For a failed read that the rest of the pane survives. */
export function InlineError({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <div className="facts muted" role="alert">
      <span className="truncate">{errorMessage(error)}</span>
      <Button tone="link" onClick={() => retry()}>
        {t("common.retry")}
      </Button>
    </div>
  );
}
