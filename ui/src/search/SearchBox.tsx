import { t } from "i18next";
import { Search, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../components/Button";
import { describeChord } from "../components/keyboard";
import { TextField } from "../components/TextField";
import { focusOn, landmarks, setQuery, useNavigation } from "../state/navigation";

/** Searches as the user types. `onLeave` takes the focus down to the list. */
export function SearchBox({ onLeave }: { onLeave: () => void }) {
  const view = useNavigation((navigation) => navigation.view);
  const [text, setText] = useState(() => useNavigation.getState().query);
  const [isComposing, setComposing] = useState(false);
  useEffect(() => {
    if (!isComposing) setQuery(text.trim());
  }, [text, isComposing]);

  const clear = () => {
    setText("");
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
        placeholder={label}
        value={text}
        onText={setText}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
        onKeys={{ ArrowDown: onLeave, Enter: onLeave, Escape: text ? clear : () => focusOn("list") }}
      />
      {text ? (
        <IconButton icon={X} label={t("search.clear")} tabIndex={-1} onClick={clear} />
      ) : (
        <kbd>{describeChord("Mod+F")}</kbd>
      )}
    </search>
  );
}
