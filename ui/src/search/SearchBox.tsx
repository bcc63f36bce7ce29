import "./search.css";

import { t } from "i18next";
import { Regex, Search, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../components/Button";
import { describeChord } from "../components/keyboard";
import { TextField } from "../components/TextField";
import { SyntaxHelp } from "../deferred";
import { focusOn, landmarks, setQuery, useNavigation } from "../state/navigation";
import { clearFilters, setControls, useControls } from "./controls";

/** Searches as the user types. `onLeave` takes the focus down to the list. */
export function SearchBox({ onLeave }: { onLeave: () => void }) {
  const view = useNavigation((navigation) => navigation.view);
  const [text, setText] = useState(() => useNavigation.getState().query);
  const [isComposing, setComposing] = useState(false);
  useEffect(() => {
    if (!isComposing) setQuery(text.trim());
  }, [text, isComposing]);
  // A search can also be started from elsewhere.
  useEffect(
    () =>
      useNavigation.subscribe(({ query }, last) => {
        if (query !== last.query) setText((typed) => (typed.trim() === query ? typed : query));
      }),
    [],
  );
  const isRegex = useControls((controls) => !!controls.options.regex);
  const toggleRegex = () => {
    setControls({ options: { regex: !isRegex || undefined } });
    document.getElementById(landmarks.search)?.focus();
  };

  const clear = () => {
    setText("");
    clearFilters();
    focusOn("search");
  };
  const label = t(view === "active" ? "search.placeholder" : `search.${view}`);
  return (
    <search className="search-box">
      <Search />
      <TextField
        id={landmarks.search}
        role="searchbox"
        aria-label={label}
        title={`${label} (${describeChord("Mod+Shift+F")})`}
        placeholder={isRegex ? t("search.regexPlaceholder") : label}
        value={text}
        onText={setText}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
        onKeys={{ ArrowDown: onLeave, Enter: onLeave, Escape: text ? clear : () => focusOn("list") }}
      />
      <div className="search-tools">
        {text && <IconButton icon={X} label={t("search.clear")} tabIndex={-1} onClick={clear} />}
        <IconButton icon={Regex} label={t("search.regex")} aria-pressed={isRegex} onClick={toggleRegex} />
        <SyntaxHelp />
      </div>
    </search>
  );
}
