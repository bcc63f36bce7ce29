import "./forms.css";

import { useQuery } from "@tanstack/react-query";
import { homeDir } from "@tauri-apps/api/path";
import { open, save } from "@tauri-apps/plugin-dialog";
import { t } from "i18next";
import { useId } from "react";
import { showError } from "../actions/toasts";
import { Button } from "../components/Button";
import { TextField } from "../components/TextField";

const PICKERS = {
  file: (defaultPath?: string) => open({ defaultPath }),
  folder: (defaultPath?: string) => open({ defaultPath, directory: true }),
  save: (defaultPath?: string) => save({ defaultPath }),
};

interface PathFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  autoFocus?: boolean;
  pickers: (keyof typeof PICKERS)[];
  /** `wasPicked` if the system's dialog gave it, which has then asked about replacing a file. */
  onChange: (path: string, wasPicked: boolean) => void;
  onEnter: () => void;
}

/** A path that can be typed, pasted or picked. */
export function PathField({ label, pickers, onChange, onEnter, ...field }: PathFieldProps) {
  const id = useId();
  const { data: home = "~" } = useQuery({ queryKey: ["home"], queryFn: homeDir });
  const type = (text: string) =>
    onChange(
      text.replace(/^~(?=[/\\])/, () => home),
      false,
    );
  const pick = (picker: keyof typeof PICKERS) =>
    PICKERS[picker](field.value || undefined).then((path) => path && onChange(path, true), showError);
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <div className="path-field">
        <TextField id={id} onText={type} onKeys={{ Enter: onEnter }} {...field} />
        {pickers.map((picker) => (
          <Button key={picker} onClick={() => pick(picker)}>
            {t(`picker.${pickers.length > 1 ? picker : "browse"}`)}
          </Button>
        ))}
      </div>
    </div>
  );
}
