import "./overview.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ChartColumn, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { queries } from "../api/queries";
import type { Overview, Share } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { IconButton } from "../components/Button";
import { EmptyState, ErrorState, LoadingState } from "../components/EmptyState";
import { focusWhenShown } from "../components/focus";
import { WorkspaceLabel } from "../components/WorkspaceLabel";
import { formatNumber, formatRoughly } from "../i18n/format";
import { useNavigation } from "../state/navigation";
import { asLiteral } from "../text/display";
import { Calendar } from "./Calendar";
import { Shares } from "./Shares";

function close() {
  useNavigation.setState({ page: undefined });
  focusWhenShown("list");
}

export function OverviewPage() {
  const { data: overview, error, refetch } = useQuery(queries.overview());
  const page = useRef<HTMLElement>(null);
  useEffect(() => page.current?.focus(), []);
  return (
    <section
      ref={page}
      className="overview"
      tabIndex={-1}
      aria-label={t("action.overview")}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <header>
        <div className="grow">
          <h1>{t("action.overview")}</h1>
          <p className="muted">{t("overview.hint")}</p>
        </div>
        <IconButton icon={X} label={t("common.close")} onClick={close} />
      </header>
      {overview ? <Figures {...overview} /> : error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />}
    </section>
  );
}

function Figures({ total, days, agents, models, workspaces }: Overview) {
  if (total.sessions === 0) return <EmptyState icon={ChartColumn} title={t("overview.empty")} />;
  return (
    <>
      <Totals {...total} />
      <Calendar days={days} />
      <div className="overview-shares">
        <Shares
          name={t("overview.agents")}
          rows={agents.map(({ agent, share }) => ({ label: <AgentLabel agent={agent} />, filter: { agent }, share }))}
        />
        <Shares
          name={t("overview.models")}
          rows={models.map(({ model, share }) => ({ label: asLiteral(model), filter: { model }, share }))}
        />
        <Shares
          name={t("overview.workspaces")}
          rows={workspaces.map(({ workspaceId, share }) => ({
            label: <WorkspaceLabel id={workspaceId} />,
            filter: { workspaceId },
            share,
          }))}
        />
      </div>
    </>
  );
}

function Totals({ sessions, prompts, usage }: Share) {
  const totals = { conversations: sessions, prompts, input: usage.input, cached: usage.cached, output: usage.output };
  return (
    <dl className="overview-totals">
      {Object.entries(totals).map(([name, value]) => (
        <div key={name} title={formatNumber(value)}>
          <dt className="muted truncate">{t(`overview.${name as keyof typeof totals}`)}</dt>
          <dd>{name in usage ? formatRoughly(value) : formatNumber(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
