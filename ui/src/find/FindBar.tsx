import "./find.css";

import { t } from "i18next";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type RefObject, useEffect, useRef, useState } from "react";
import { errorMessage } from "../api/errors";
import type { SessionLink } from "../bindings";
import { IconButton } from "../components/Button";
import { isComposing } from "../components/keyboard";
import { TextField } from "../components/TextField";
import type { Spot } from "../conversation/position";
import { focusOn, type Match } from "../state/navigation";
import { useReader } from "../state/reader";
import { highlightEvery } from "../text/matches";
import { FindMarks } from "./FindMarks";
import { useFinding } from "./useFinding";

interface FindBarProps {
  session: SessionLink;
  conversationOnly: boolean;
  scroller: RefObject<HTMLElement | null>;
  top: RefObject<Spot | undefined>;
  onMatch: (match?: Match) => void;
}

function close() {
  useReader.setState({ findRequests: 0 });
  focusOn("history");
}

export function FindBar({ session, conversationOnly, scroller, top, onMatch }: FindBarProps) {
  const requests = useReader((reader) => reader.findRequests);
  const typed = useReader((reader) => reader.findText);
  const [from, setFrom] = useState(top.current?.messageId);
  const [beforeComposing, setBeforeComposing] = useState<string>();
  const finding = useFinding({ session, typed: (beforeComposing ?? typed).trim(), conversationOnly, from, onMatch });
  const { text, matches, current, step, error, isBusy } = finding;

  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (requests === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [requests]);
  useEffect(() => (scroller.current ? highlightEvery(scroller.current, text) : undefined), [scroller, text]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === field.current) step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  };
  const count = t(finding.hasMore ? "find.countMore" : "find.count", { current: current + 1, total: matches.length });
  const isEmpty = matches.length === 0;
  return (
    <>
      <search className="find-bar popup" aria-label={t("action.find")} aria-busy={isBusy} onKeyDown={onKeyDown}>
        <TextField
          ref={field}
          aria-label={t("action.find")}
          placeholder={t("find.placeholder")}
          value={typed}
          onText={(findText) => useReader.setState({ findText })}
          onFocus={() => setFrom(top.current?.messageId)}
          onCompositionStart={() => setBeforeComposing(typed)}
          onCompositionEnd={() => setBeforeComposing(undefined)}
        />
        <span className="muted" role="status" title={error ? errorMessage(error) : undefined}>
          {error ? t("find.failed") : isEmpty ? text && t(isBusy ? "find.busy" : "find.none") : count}
        </span>
        <IconButton icon={ChevronUp} label={t("action.previousMatch")} disabled={isEmpty} onClick={() => step(-1)} />
        <IconButton icon={ChevronDown} label={t("action.nextMatch")} disabled={isEmpty} onClick={() => step(1)} />
        <IconButton icon={X} label={t("common.close")} onClick={close} />
      </search>
      <FindMarks {...{ matches, current }} messages={finding.messages} onChoose={finding.choose} />
    </>
  );
}
