import { t } from "i18next";
import { ArrowLeft, ArrowRight, MessageSquareReply, PanelTop, SquarePen, X } from "lucide-react";
import type { Action } from "../actions/action";
import { attempt } from "../actions/operations";
import { type Context, single, within } from "../actions/subject";
import { modelSettings } from "../ai/models";
import { queries, queryClient } from "../api/queries";
import { type ChatState, commands, type SessionLink } from "../bindings";
import { ConfirmDialog } from "../deferred";
import { openSettings } from "../settings/openSettings";
import { openDialog } from "../state/dialog";
import { useNavigation } from "../state/navigation";
import { draftOf } from "./drafts";
import { closeTab, isKept, keepTab, neighbourOf, showTab } from "./tabs";

async function startChat(open: () => Promise<ChatState>) {
  const settings = await attempt(queryClient.fetchQuery({ ...modelSettings(), staleTime: 0 }));
  if (!settings) return;
  if (settings.models.length === 0 && !settings.defaultModel) return openSettings("models");
  const chat = await attempt(open());
  if (!chat) return;
  const link = { ...chat, title: "" };
  keepTab(link);
  showTab(link);
}

/** A conversation is listed from its first message on, so before that its tab is the only way to its draft. */
export function askToCloseTab(link: SessionLink) {
  const isUnlisted = queryClient.getQueryData(queries.summary(link).queryKey)?.userMessages === 0;
  const draft = draftOf(link.targetKey).trim();
  if (!isUnlisted || !draft) return closeTab(link);
  const discard = async () => {
    await attempt(commands.saveDraft({ target: link.target, text: "" }));
    closeTab(link);
  };
  openDialog(
    <ConfirmDialog
      title={t("tabs.discard")}
      description={t("tabs.discardHint")}
      subject={draft}
      confirm={t("tabs.discardAction")}
      danger
      onConfirm={discard}
    />,
  );
}

const opened = () => useNavigation.getState().opened?.link;

function newChat({ workspace, sessions }: Context) {
  const workspaceId = (workspace ?? single(sessions))?.workspaceId;
  return () => startChat(() => commands.newChat({ workspaceId }));
}

function switchTab(by: -1 | 1) {
  const next = neighbourOf(opened()?.targetKey, by);
  return next && next.targetKey !== opened()?.targetKey && (() => showTab(next));
}

export const chatActions: Action[] = [
  { id: "newChat", icon: SquarePen, group: "keys", keys: ["Mod+N"], global: true, bind: newChat },
  { id: "newChatHere", icon: SquarePen, group: "edit", bind: (context) => context.workspace && newChat(context) },
  {
    id: "continueHere",
    icon: MessageSquareReply,
    group: "edit",
    keys: ["Mod+J"],
    bind: ({ sessions }) => {
      const target = single(within(sessions, "active", "archived"))?.target;
      return target && (() => startChat(() => commands.continueHere({ target, operationId: crypto.randomUUID() })));
    },
  },
  {
    id: "keepTab",
    icon: PanelTop,
    group: "edit",
    keys: ["Mod+T"],
    global: true,
    bind: ({ sessions }) => {
      const row = single(sessions);
      if (!row || isKept(row.targetKey)) return false;
      return () => {
        keepTab(row);
        showTab(row);
      };
    },
  },
  {
    id: "nextTab",
    icon: ArrowRight,
    group: "go",
    keys: ["Mod+PageDown", "Mod+Tab"],
    global: true,
    bind: () => switchTab(1),
  },
  {
    id: "previousTab",
    icon: ArrowLeft,
    group: "go",
    keys: ["Mod+PageUp", "Mod+Shift+Tab"],
    global: true,
    bind: () => switchTab(-1),
  },
  {
    id: "closeTab",
    icon: X,
    group: "keys",
    keys: ["Mod+W"],
    global: true,
    bind: () => {
      const link = opened();
      return link && (() => askToCloseTab(link));
    },
  },
];
