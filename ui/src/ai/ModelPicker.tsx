import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import type { ComponentProps } from "react";
import { Choice } from "./Choice";
import { describeDestination, modelSettings } from "./models";

interface ModelPickerProps extends Omit<ComponentProps<typeof Choice>, "options"> {
  label: string;
}

export function ModelPicker({ label, ...choice }: ModelPickerProps) {
  const models = useQuery(modelSettings()).data?.models ?? [];
  const options = models.map((it) => ({ value: it.model, label: it.model, detail: describeDestination(it) }));
  const shown = choice.value ?? t("models.choose");
  return (
    <Choice options={options} aria-label={`${label}: ${shown}`} {...choice}>
      {shown}
    </Choice>
  );
}
