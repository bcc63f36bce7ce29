import "./conversation.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { MessageSquareOff, MessagesSquare } from "lucide-react";
import { errorCode } from "../api/errors";
import { queries } from "../api/queries";
import { Composer } from "../chat/Composer";
import { EmptyState } from "../components/EmptyState";
import { type Opened, useNavigation } from "../state/navigation";
import { usePreferences } from "../state/preferences";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { History } from "./History";

export default function MainPane() {
  const opened = useNavigation((navigation) => navigation.opened);
  if (opened) return <Conversation key={opened.visit} opened={opened} />;
  return <EmptyState icon={MessagesSquare} title={t("empty.nothingOpen")} hint={t("empty.nothingOpenHint")} />;
}

function Conversation({ opened }: { opened: Opened }) {
  const { data: summary, error } = useQuery(queries.summary(opened.link));
  const showContext = usePreferences((preferences) => preferences.showContext);
  // After a purge, the same path may lead to a new session that holds the source's later messages.
  const isGone = errorCode(error) === "target_not_found" || (summary && summary.targetKey !== opened.link.targetKey);
  if (isGone) return <EmptyState icon={MessageSquareOff} title={t("empty.gone")} />;
  return (
    <>
      <Header link={opened.link} summary={summary} />
      {summary && <Banners summary={summary} />}
      <History key={String(showContext)} opened={opened} includeContext={showContext} />
      <Composer summary={summary} />
    </>
  );
}
