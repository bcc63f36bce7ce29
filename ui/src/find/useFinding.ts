import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { queries } from "../api/queries";
import type { Find, SessionLink } from "../bindings";
import { isSpoken } from "../conversation/rows";
import type { Match } from "../state/navigation";
import { useReader } from "../state/reader";

interface Finding {
  session: SessionLink;
  typed: string;
  conversationOnly: boolean;
  /** A new text is first looked for from this message on. */
  from?: string;
  onMatch: (match?: Match) => void;
}

function matchOf(matches: Find[], index: number, text: string): Match | undefined {
  if (!matches[index]) return undefined;
  const { messageId, place } = matches[index];
  const inPart = matches.slice(0, index).filter((it) => it.messageId === messageId && it.place.part === place.part);
  return { messageId, place, terms: [text], earlier: inPart.map((it) => it.place.offset) };
}

/** Every occurrence of a text in a conversation, and the one that is shown. One search is in flight at a time. */
export function useFinding({ session, typed, conversationOnly, from, onMatch }: Finding) {
  const [text, setText] = useState(typed);
  const finds = useQuery({ ...queries.finds(session, text, !conversationOnly), placeholderData: keepPreviousData });
  const origin = useQuery(queries.location(session, from));
  const isAnswered = !text || (!finds.isPending && !finds.isPlaceholderData);
  if (isAnswered && text !== typed) setText(typed);
  const isBusy = !isAnswered || origin.isLoading;

  const data = text ? finds.data : undefined;
  const matches = useMemo(
    () => data?.matches.filter(({ place }) => !conversationOnly || isSpoken(place.messageKind, place.partKind)) ?? [],
    [data, conversationOnly],
  );

  const [current, setCurrent] = useState(0);
  const choose = (index: number) => {
    setCurrent(index);
    onMatch(matchOf(matches, index, text));
  };
  const step = (by: 1 | -1) => {
    if (!isBusy && matches.length > 0) choose((current + by + matches.length) % matches.length);
  };

  // Only a new text moves the view: a conversation that grows just changes the count.
  const [shownText, setShownText] = useState<string>();
  const begin = useEffectEvent(() => {
    setShownText(text);
    const next = matches.findIndex(({ index }) => index >= (origin.data?.index ?? 0));
    choose(next >= 0 ? next : matches.length - 1);
  });
  useEffect(() => {
    if (!isBusy && shownText !== text) begin();
  }, [isBusy, shownText, text]);

  useEffect(() => {
    useReader.setState({ stepMatch: step });
    return () => useReader.setState({ stepMatch: undefined });
  });
  useEffect(() => () => onMatch(undefined), [onMatch]);

  const hasMore = !!data && data.total > data.matches.length;
  return { text, matches, current, choose, step, isBusy, hasMore, messages: data?.messages ?? 0, error: finds.error };
}
