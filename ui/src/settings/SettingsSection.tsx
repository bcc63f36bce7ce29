import type { ReactNode } from "react";

interface SettingsSectionProps {
  title: string;
  hint?: string;
  /** Buttons beside the title. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function SettingsSection({ title, hint, actions, children }: SettingsSectionProps) {
  return (
    <section className="settings-section">
      <header>
        <div className="grow">
          <h4>{title}</h4>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** A name and a line about it on the left, controls on the right. Rows that follow each other form one card. */
export function SettingsRow({ name, hint, children }: { name: ReactNode; hint?: ReactNode; children?: ReactNode }) {
  return (
    <div className="settings-row">
      <div className="grow">
        <strong>{name}</strong>
        {hint && <div className="muted">{hint}</div>}
      </div>
      {children}
    </div>
  );
}
