import { t } from "i18next";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { showError } from "../actions/toasts";
import { IconButton } from "./Button";

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={t(copied ? "common.copied" : "common.copy")}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true), showError)}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
