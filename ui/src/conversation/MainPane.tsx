import "./conversation.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { MessageSquareOff, MessagesSquare } from "lucide-react";
import { memo, useEffect, useState } from "react";
import { errorCode } from "../api/errors";
import { queries } from "../api/queries";
import { Composer } from "../chat/Composer";
import { EmptyState } from "../components/EmptyState";
import type { Opened } from "../state/navigation";
import { useReader, useReadingPreferences } from "../state/reader";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { History } from "./History";
import { reopenLast } from "./position";
import { isSpoken } from "./rows";
import { useVisit, type Visit } from "./visit";

export function MainPane() {
  const visit = useVisit();
  const [isStarting, setStarting] = useState(true);
  useEffect(() => void reopenLast().then(() => setStarting(false)), []);
  if (visit) return <Conversation key={visit.opened.visit} visit={visit} />;
  if (isStarting || visit === undefined) return null;
  return <EmptyState icon={MessagesSquare} title={t("empty.nothingOpen")} hint={t("empty.nothingOpenHint")} />;
}

/** A search hit in the agent's work shows that work, until the switch is used again. */
function useConversationOnly({ match }: Opened): boolean {
  const preferred = useReadingPreferences((preferences) => preferences.conversationOnly);
  const [isOverruled, setOverruled] = useState(!!match && !isSpoken(match.place.messageKind, match.place.partKind));
  if (isOverruled && !preferred) setOverruled(false);
  return preferred && !isOverruled;
}

const Conversation = memo(function Conversation({ visit }: { visit: Visit }) {
  const { opened } = visit;
  const { data: summary, error } = useQuery(queries.summary(opened.link));
  const conversationOnly = useConversationOnly(opened);
  useEffect(() => () => useReader.setState({ findRequests: 0 }), []);
  // After a purge, the same path may lead to a new session that holds the source's later messages.
  const isGone = errorCode(error) === "target_not_found" || (summary && summary.targetKey !== opened.link.targetKey);
  if (isGone) return <EmptyState icon={MessageSquareOff} title={t("empty.gone")} />;
  return (
    <>
      <Header link={opened.link} summary={summary} />
      {summary && <Banners summary={summary} />}
      <History key={`${visit.id} ${conversationOnly}`} {...{ visit, conversationOnly }} />
      <Composer summary={summary} />
    </>
  );
});
