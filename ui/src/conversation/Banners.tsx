import { t } from "i18next";
import { type LucideIcon, ShieldCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { apply } from "../actions/operations";
import { subjectOf } from "../actions/subject";
import type { SessionSummary } from "../bindings";
import { Button } from "../components/Button";
import { LIFECYCLE_ICONS, RELATION_ICONS } from "../components/icons";
import { ProblemsDialog } from "../dialogs/ProblemsDialog";
import { WayBack } from "../handback/marks";
import { AGENT_NAMES } from "../i18n/agents";
import { sessionTitle } from "../i18n/format";
import { openDialog } from "../state/dialog";
import { openSession } from "../state/navigation";

function Banner({ icon: Icon, text, children }: { icon: LucideIcon; text: string; children?: ReactNode }) {
  return (
    <p className="banner">
      <Icon />
      <span>{text}</span>
      {children}
    </p>
  );
}

/** What is unusual about a conversation, a line each. */
export function Banners({ summary }: { summary: SessionSummary }) {
  const { lifecycle, parent, sourceMissing, problems, agent } = summary;
  return (
    <>
      {lifecycle !== "active" && (
        <Banner icon={LIFECYCLE_ICONS[lifecycle]} text={t(`session.${lifecycle}`)}>
          <Button tone="link" onClick={() => apply("restore", subjectOf([summary]))}>
            {t("action.restore")}
          </Button>
        </Banner>
      )}
      {parent && (
        <Banner icon={RELATION_ICONS[parent.relation]} text={t(`relation.${parent.relation}`)}>
          <Button tone="link" onClick={() => openSession(parent)}>
            <span className="truncate">{sessionTitle(parent)}</span>
          </Button>
        </Banner>
      )}
      {sourceMissing && (
        <Banner icon={ShieldCheck} text={t("session.sourceMissing", { agent: AGENT_NAMES[agent] })}>
          <WayBack session={summary} />
        </Banner>
      )}
      {problems > 0 && (
        <Banner icon={TriangleAlert} text={t("session.problems", { count: problems })}>
          <Button tone="link" onClick={() => openDialog(<ProblemsDialog session={summary} />)}>
            {t("toast.details")}
          </Button>
        </Banner>
      )}
    </>
  );
}
