import "./tabs.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Busy } from "../ai/Busy";
import { errorCode } from "../api/errors";
import { queries } from "../api/queries";
import type { SessionLink, SessionSummary } from "../bindings";
import { IconButton } from "../components/Button";
import { useNavigation } from "../state/navigation";
import { asLiteral } from "../text/display";
import { askToCloseTab } from "./chatActions";
import { takesMessages, useChat, useOpenChat } from "./runtime";
import { closeTab, keepTab, shownTabs, showTab, useTabs } from "./tabs";

/** Appears once a conversation is kept open. */
export function TabStrip() {
  const kept = useTabs((tabs) => tabs.kept);
  const opened = useNavigation((navigation) => navigation.opened?.link);
  if (kept.length === 0) return null;
  return (
    <nav className="tab-strip" aria-label={t("tabs.label")}>
      {shownTabs(kept, opened).map((link) => (
        <Tab
          key={link.targetKey}
          link={link}
          isOpen={link.targetKey === opened?.targetKey}
          isKept={kept.includes(link)}
        />
      ))}
    </nav>
  );
}

function Tab({ link, isOpen, isKept }: { link: SessionLink; isOpen: boolean; isKept: boolean }) {
  const { data: summary, error } = useQuery(queries.summary(link));
  const isReplying = useChat(link.targetKey, (chat) => chat?.status === "replying");
  const isUnread = useTabs((tabs) => tabs.unread.includes(link.targetKey));
  const isGone = errorCode(error) === "target_not_found" || (!!summary && summary.targetKey !== link.targetKey);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isGone && isKept) closeTab(link);
  }, [isGone, isKept, link]);
  useEffect(() => {
    if (isOpen) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isOpen]);

  const title = asLiteral((summary ?? link).title) || t(summary?.canChat ? "action.newChat" : "session.untitled");
  return (
    <div ref={element} className="tab" data-kept={isKept}>
      <button
        type="button"
        aria-current={isOpen}
        title={isKept ? title : t("tabs.preview")}
        onClick={() => showTab(link)}
        onDoubleClick={() => keepTab(link)}
        onAuxClick={(event) => event.button === 1 && askToCloseTab(link)}
      >
        {isReplying && <Busy label={t("chat.replying")} />}
        {isUnread && !isReplying && <span className="tab-unread" role="img" aria-label={t("tabs.unread")} />}
        <span className="truncate">{title}</span>
      </button>
      <IconButton icon={X} label={t("tabs.close", { title })} onClick={() => askToCloseTab(link)} />
      {takesMessages(summary) && <OpenChat summary={summary} />}
    </div>
  );
}

/** Follows the chat of a tab that is out of sight. */
function OpenChat({ summary }: { summary: SessionSummary }) {
  useOpenChat(summary);
  return null;
}
