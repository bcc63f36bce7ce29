import { useCallback, useEffect, useRef, useState } from "react";
import { showError } from "../actions/toasts";
import type { Match, Opened } from "../state/navigation";
import { useReader } from "../state/reader";
import { rememberPosition, type Spot, spotOfMatch } from "./position";
import type { Row } from "./rows";
import type { Side, Transcript } from "./transcript";
import { useScrolling } from "./useScrolling";

/** Every way to move through a conversation: by scrolling, by prompt and by match. It also remembers the place. */
export function useViewer(opened: Opened, transcript: Transcript, rows: Row[], start?: Spot) {
  const top = useRef(start);
  const onMove = useCallback(
    (spot: Spot, isAtEnd: boolean) => {
      top.current = spot;
      const { messages } = transcript.store.getState();
      const index = isAtEnd ? messages.length : messages.findIndex(({ id }) => id === spot.messageId);
      const prompt = messages.findLast((message, at) => at <= index && message.turn && !message.retracted);
      const turnMessageId = (prompt ?? messages[0])?.id;
      if (turnMessageId !== useReader.getState().turnMessageId) useReader.setState({ turnMessageId });
      rememberPosition(opened, isAtEnd ? undefined : spot);
    },
    [opened, transcript],
  );
  useEffect(() => rememberPosition(opened, start), [opened, start]);

  const scrolling = useScrolling(transcript, rows, start, onMove);
  const { jump } = scrolling;

  const showPrompt = useCallback((messageId: string) => jump({ messageId, part: 0, offset: 0 }), [jump]);
  useEffect(() => {
    let steps = Promise.resolve();
    const step = async (side: Side) => {
      if (!top.current) return;
      const { messageId, offset } = top.current;
      const includesOwn = side === "older" ? offset > 2 : offset < -2;
      const prompt = await transcript.seekPrompt(messageId, side, includesOwn);
      await (prompt ? showPrompt(prompt) : jump(side === "older" ? "start" : "end"));
    };
    const stepPrompt = (side: Side) => {
      steps = steps.then(() => step(side)).catch(showError);
    };
    useReader.setState({ stepPrompt });
    return () => useReader.setState({ stepPrompt: undefined, turnMessageId: undefined });
  }, [transcript, jump, showPrompt]);

  const [match, setMatch] = useState(opened.match);
  const showMatch = useCallback(
    (next?: Match) => {
      // A match without terms is not highlighted, but its long text stays where it is.
      setMatch((last) => next ?? (last && { ...last, terms: [] }));
      if (next) void jump(spotOfMatch(next));
    },
    [jump],
  );

  return { ...scrolling, match, showMatch, showPrompt, top };
}
