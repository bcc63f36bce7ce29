import "./composer.css";

import { t } from "i18next";
import { ArrowUp, CircleAlert, RotateCcw, Scissors, Settings, Square } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useShallow } from "zustand/shallow";
import { Busy } from "../ai/Busy";
import { ModelPicker } from "../ai/ModelPicker";
import { modelErrorMessage } from "../ai/models";
import { errorCode } from "../api/errors";
import { commands, type SessionSummary } from "../bindings";
import { Button, IconButton } from "../components/Button";
import { InlineError } from "../components/EmptyState";
import { isComposing } from "../components/keyboard";
import { openSettings } from "../settings/openSettings";
import { focusOn } from "../state/navigation";
import { saveDraft, sendDraft, setDraft, useDrafts } from "./drafts";
import { takesMessages, useChat, useOpenChat } from "./runtime";
import { keepTab, useTabs } from "./tabs";

export function Composer({ summary }: { summary?: SessionSummary }) {
  return takesMessages(summary) && <OpenComposer session={summary} />;
}

function OpenComposer({ session }: { session: SessionSummary }) {
  const { targetKey, target } = session;
  const opening = useOpenChat(session);
  // Everything but the reply's text, which changes many times a second.
  const chat = useChat(
    targetKey,
    useShallow((chat) => chat && { ...chat, latest: null }),
  );
  const text = useDrafts((drafts) => drafts[targetKey]) ?? chat?.draft ?? "";
  const [refusal, setRefusal] = useState<unknown>();
  const field = useRef<HTMLTextAreaElement>(null);
  const wantsFocus = useTabs((tabs) => tabs.typeIn === targetKey) && !!chat;
  useEffect(() => {
    if (!wantsFocus) return;
    field.current?.focus();
    field.current?.setSelectionRange(field.current.textLength, field.current.textLength);
    useTabs.setState({ typeIn: undefined });
  }, [wantsFocus]);

  const isReplying = chat?.status === "replying";
  const canSend = chat?.status === "ready" && text.trim() !== "";
  const control = (request: Promise<unknown>) => {
    keepTab(session);
    setRefusal(undefined);
    request.catch(setRefusal);
    field.current?.focus();
  };
  const send = () => canSend && (chat.model ? control(sendDraft(session)) : openSettings("models"));
  const stop = () => control(commands.stopReply({ target }));
  const retry = () => control(commands.retryReply({ target }));
  const failure = refusal ?? chat?.error;

  return (
    <section className="composer" aria-label={t("chat.label")}>
      {opening.error && errorCode(opening.error) !== "archived" && (
        <InlineError error={opening.error} retry={opening.refetch} />
      )}
      {!!chat?.omittedTurns && (
        <p className="composer-note" role="status">
          <Scissors />
          {t("chat.omitted", { count: chat.omittedTurns })}
        </p>
      )}
      {!!failure && (
        <p className="composer-note" role="alert">
          <CircleAlert />
          <span className="selectable">{modelErrorMessage(failure)}</span>
          {!refusal && (
            <Button tone="link" onClick={retry}>
              {t("common.retry")}
            </Button>
          )}
        </p>
      )}
      <div className="composer-box">
        <div className="composer-text" data-text={text}>
          <textarea
            ref={field}
            rows={1}
            value={text}
            readOnly={!chat}
            aria-label={t("chat.message")}
            placeholder={t("chat.placeholder")}
            onChange={(event) => {
              keepTab(session);
              setDraft(session, event.target.value);
            }}
            onBlur={() => saveDraft(session)}
            onKeyDown={(event) => {
              if (isComposing(event.nativeEvent)) return;
              if (event.key === "Enter" && !event.shiftKey) send();
              else if (event.key === "Escape" && isReplying) stop();
              else if (event.key === "Escape") focusOn("history");
              else return;
              event.preventDefault();
            }}
          />
        </div>
        <footer>
          <ModelPicker
            tone="link"
            label={t("chat.model")}
            value={chat?.model}
            disabled={chat?.status !== "ready"}
            title={isReplying ? t("chat.modelLocked") : undefined}
            onChoose={(model) => control(commands.setChatModel({ target, model }))}
            onClosed={() => field.current?.focus()}
            more={{ icon: Settings, label: t("chat.manageModels"), run: () => openSettings("models") }}
          />
          <span className="grow" />
          {isReplying && <Busy label={t("chat.replying")} />}
          {chat?.status === "ready" && session.userMessages > 0 && (
            <IconButton icon={RotateCcw} label={t("chat.retry")} data-action="retry" onClick={retry} />
          )}
          {isReplying ? (
            <IconButton icon={Square} label={t("chat.stop")} data-action="stop" onClick={stop} />
          ) : (
            <IconButton
              icon={ArrowUp}
              label={t("chat.send")}
              data-action="send"
              aria-disabled={!canSend}
              onClick={send}
            />
          )}
        </footer>
      </div>
    </section>
  );
}
