import i18next, { t } from "i18next";
import type { Error as ApiError, ErrorCode } from "../bindings";
import { en } from "../i18n/en";
import chinese from "../i18n/messages.zh.json";

function isApiError(error: unknown): error is ApiError {
  const { sessionCode, message } = Object(error) as Partial<ApiError>;
  return typeof sessionCode === "string" && Object.hasOwn(en.error, sessionCode) && typeof message === "string";
}

export function errorCode(error: unknown): ErrorCode {
  return isApiError(error) ? error.sessionCode : "operation_failed";
}

/** What a user may see of a failure. The core's messages are literals; any other text could hold a path or a key. */
export function errorMessage(error: unknown): string {
  if (isApiError(error) && Object.hasOwn(chinese, error.message)) {
    return i18next.language === "zh" ? chinese[error.message as keyof typeof chinese] : error.message;
  }
  const isSpecific = isApiError(error) && error.sessionCode !== "operation_failed";
  return isSpecific && i18next.language === "en" ? error.message : t(`error.${errorCode(error)}`);
}
