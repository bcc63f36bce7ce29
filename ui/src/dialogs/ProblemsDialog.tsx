import { useInfiniteQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { attempt } from "../actions/operations";
import { queries } from "../api/queries";
import { commands, type ProblemView, type SessionLink } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorState } from "../components/EmptyState";
import { asLiteral } from "../text/display";

/** What could not be read: of one session, or of the whole library. */
export function ProblemsDialog({ session }: { session?: SessionLink }) {
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery({
    ...queries.problems(session),
    gcTime: 0,
  });
  const problems = data?.pages.flatMap((page) => page.problems);
  const allow = (link: string) => attempt(commands.allowLinkedFolder({ link })).then(() => refetch());
  return (
    <Dialog
      title={t("problems.title")}
      description={t(problems?.length === 0 ? "problems.none" : "problems.hint")}
      wide
    >
      {error && <ErrorState error={error} retry={refetch} />}
      <ul className="dialog-list selectable">
        {problems?.map((problem) => (
          <li key={`${problem.cause} ${problem.path}`}>
            <span>{t(`cause.${problem.cause}`)}</span>
            <code>{asLiteral(problem.path)}</code>
            <span className="facts muted">
              <AgentLabel agent={problem.agent} />
              <span>{t("problems.count", { count: problem.count })}</span>
              <span>{describeLines(problem)}</span>
            </span>
            {problem.cause === "link_leads_outside" && (
              <Button onClick={() => allow(problem.path)}>{t("problems.allow")}</Button>
            )}
          </li>
        ))}
      </ul>
      {hasNextPage && <Button onClick={() => fetchNextPage()}>{t("common.showMore")}</Button>}
    </Dialog>
  );
}

function describeLines({ lines, count }: ProblemView): string {
  if (lines.length === 0) return "";
  return t("problems.lines", { count, lines: lines.join(", ") + (count > lines.length ? "…" : "") });
}
