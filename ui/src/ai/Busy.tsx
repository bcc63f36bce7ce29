import "./ai.css";

import { t } from "i18next";
import { LoaderCircle } from "lucide-react";
import { useTitling } from "./titles";

export function Busy({ label }: { label: string }) {
  return <LoaderCircle className="busy" role="img" aria-label={label} />;
}

/** Shows while a model makes a title for the session. */
export function TitlingMark({ targetKey }: { targetKey: string }) {
  const isTitling = useTitling((titling) => !!titling[targetKey]);
  return isTitling && <Busy label={t("ai.titling")} />;
}
