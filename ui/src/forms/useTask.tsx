import { useMutation } from "@tanstack/react-query";
import { t } from "i18next";
import { useEffect, useRef, useState } from "react";
import { showError } from "../actions/toasts";
import { onHint, refreshAfterChange } from "../api/follow";
import type { Progress } from "../bindings";

/**
 * A change that a dialog waits for. It goes on if the dialog is closed, so `onDone` is told whether that is still
 * open, and a failure then becomes a toast.
 */
export function useTask<Result>(
  run: (operationId: string) => Promise<Result>,
  onDone?: (result: Result, isOpen: boolean) => void,
) {
  const [progress, setProgress] = useState<Progress>();
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  const { mutate, data, error, isPending, reset } = useMutation({
    mutationFn: () => {
      const id = crypto.randomUUID();
      setProgress(undefined);
      const stop = onHint(
        ({ method, params }) =>
          method === "operation_progress" && params.operationId === id && setProgress(params.progress),
      );
      return run(id).finally(stop);
    },
    onSuccess: (result) => onDone?.(result, isOpen.current),
    onError: (failure) => !isOpen.current && showError(failure),
    onSettled: refreshAfterChange,
  });

  return {
    result: data,
    error,
    isBusy: isPending,
    start: () => void (!isPending && mutate()),
    /** Drops a refusal once what it was about has been edited. */
    clearError: () => void (error && reset()),
    progressBar: isPending && (
      <div className="task-progress muted">
        <progress value={progress?.done} max={progress?.total} aria-label={t("toast.starting")} />
        {t("form.goesOn")}
      </div>
    ),
  };
}
