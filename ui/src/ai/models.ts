import { queryOptions } from "@tanstack/react-query";
import i18next, { t } from "i18next";
import { toast } from "sonner";
import { errorCode, errorMessage } from "../api/errors";
import { queryClient } from "../api/queries";
import { commands, type OfferedModel } from "../bindings";
import { isolate } from "../i18n/format";

/** The prefix of every read that depends on the model settings. */
export const MODELS = ["models"];

export const modelSettings = () =>
  queryOptions({ queryKey: [...MODELS, "settings"], queryFn: () => commands.modelSettings({}) });

export async function changeModels(change: Promise<unknown>) {
  try {
    await change;
  } finally {
    await queryClient.invalidateQueries({ queryKey: MODELS });
  }
}

/** Who receives the text that `model` is sent. */
export function describeDestination({ origin, isLocal, destination }: OfferedModel): string {
  if (origin === "plugin") return t("models.viaPlugin", { name: isolate(destination) });
  return isLocal ? t("models.local") : destination;
}

/** One code covers every way a model can fail, so other languages also get the core's English sentence. */
export function modelErrorMessage(error: unknown): string {
  const hasDetail = ["provider_unavailable", "invalid_input"].includes(errorCode(error));
  const detail = hasDetail && i18next.language !== "en" && (error as Error).message;
  return detail ? `${errorMessage(error)} ${detail}` : errorMessage(error);
}

export function showModelError(error: unknown) {
  toast.error(modelErrorMessage(error));
}
