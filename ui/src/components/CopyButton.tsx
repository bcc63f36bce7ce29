import { t } from "i18next";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { showError } from "../actions/toasts";
import { IconButton } from "./Button";

type Source = string | (() => string | Promise<string>);

/** The clipboard only opens during the click, so text that has to be read first goes in as a promise. */
function copy(source: Source): Promise<void> {
  const text = typeof source === "string" ? source : source();
  if (typeof text === "string") return navigator.clipboard.writeText(text);
  const blob = text.then((whole) => new Blob([whole], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}

export function CopyButton({ text }: { text: Source }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={t(copied ? "common.copied" : "common.copy")}
      onClick={() => copy(text).then(() => setCopied(true), showError)}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
