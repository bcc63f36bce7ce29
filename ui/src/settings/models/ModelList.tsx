import { t } from "i18next";
import { type ReactNode, useId, useState } from "react";
import { Button } from "../../components/Button";
import { TextField } from "../../components/TextField";

interface ModelListProps {
  /** Every name to offer, chosen or not. */
  known: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
  /** The button that fetches names. */
  children: ReactNode;
}

/** Picks a provider's models from those fetched, or takes them by name. */
export function ModelList({ known, chosen, onChange, children }: ModelListProps) {
  const id = useId();
  const [text, setText] = useState("");
  const typed = text.trim();
  const shown = known.filter((model) => model.toLowerCase().includes(typed.toLowerCase()));
  const toggle = (model: string) =>
    onChange(chosen.includes(model) ? chosen.filter((other) => other !== model) : [...chosen, model]);
  const add = () => {
    if (typed && !chosen.includes(typed)) toggle(typed);
    setText("");
  };
  return (
    <div className="field">
      <label htmlFor={id}>{t("provider.models")}</label>
      <div className="field-line">
        <TextField
          id={id}
          name="model"
          value={text}
          placeholder={t("provider.modelName")}
          onText={setText}
          onKeys={{ Enter: add }}
        />
        {typed && <Button onClick={add}>{t("provider.addModel")}</Button>}
        {children}
      </div>
      {shown.length > 0 && (
        <div className="model-list">
          {shown.map((model) => (
            <label key={model}>
              <input type="checkbox" checked={chosen.includes(model)} onChange={() => toggle(model)} />
              <span className="truncate">{model}</span>
            </label>
          ))}
        </div>
      )}
    </div>
  );
}
