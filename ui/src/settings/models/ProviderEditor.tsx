import { t } from "i18next";
import { type ChangeEvent, useLayoutEffect, useRef, useState } from "react";
import { changeModels, modelErrorMessage } from "../../ai/models";
import { commands, type ProviderConfig, type ProviderForm, type ProviderKind } from "../../bindings";
import { Button } from "../../components/Button";
import { isComposing } from "../../components/keyboard";
import { Segments } from "../../forms/controls";
import { SettingsSection } from "../SettingsSection";
import { Field } from "./fields";
import { ModelList } from "./ModelList";

export interface Editing {
  provider: ProviderConfig;
  isNew?: boolean;
  usualKeyVariable?: string | null;
}

interface Outcome {
  state: "busy" | "done" | "failed";
  text: string;
}

const KINDS: ProviderKind[] = ["openai", "anthropic", "gemini"];

export function ProviderEditor({ taken, onDone, ...editing }: Editing & { taken: string[]; onDone: () => void }) {
  const { provider: saved, isNew, usualKeyVariable } = editing;
  const [provider, setProvider] = useState({ ...saved, models: saved.models ?? [] });
  const [known, setKnown] = useState(provider.models);
  const [outcome, setOutcome] = useState<Outcome>();
  const [isRemoving, setRemoving] = useState(false);
  // The key is only ever in its field, which goes when the form does.
  const keyField = useRef<HTMLInputElement>(null);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    const pane = form.current?.closest<HTMLElement>(".settings-pane");
    const fields = form.current?.querySelectorAll<HTMLInputElement>(".text-field") ?? [];
    [...fields].find((field) => !field.value)?.focus();
    return () => pane?.focus();
  }, []);

  const change = (changed: Partial<typeof provider>) => {
    setProvider({ ...provider, ...changed });
    if (outcome?.state !== "busy") setOutcome(undefined);
  };
  const text = (field: "name" | "base_url" | "api_key_env") => ({
    name: field,
    value: provider[field] ?? "",
    required: true,
    onChange: (event: ChangeEvent<HTMLInputElement>) => change({ [field]: event.target.value }),
  });
  const offer = (models: string[]) => setKnown((before) => [...new Set([...before, ...models])]);
  const fail = (text: string) => setOutcome({ state: "failed", text });

  async function run(busy: string, request: (form: ProviderForm) => Promise<string>) {
    if (outcome?.state === "busy") return;
    const { name, base_url, api_key_env } = provider;
    const trimmed = { name: name.trim(), base_url: base_url.trim(), api_key_env: api_key_env?.trim() || null };
    setOutcome({ state: "busy", text: busy });
    try {
      const text = await request({ provider: { ...provider, ...trimmed }, key: keyField.current?.value });
      setOutcome({ state: "done", text });
    } catch (error) {
      fail(modelErrorMessage(error));
    }
  }
  const fetchModels = () =>
    run(t("provider.fetching"), async (form) => {
      const { models } = await commands.fetchModels(form);
      offer(models);
      return t("provider.fetched", { count: models.length });
    });
  const test = () =>
    run(t("provider.testing"), async (form) => {
      await commands.testConnection(form);
      return t("provider.works", { model: provider.models[0] });
    });
  const finish = (request: (form: ProviderForm) => Promise<unknown>) =>
    run(t("provider.saving"), async (form) => {
      await changeModels(request(form));
      onDone();
      return "";
    });
  const save = () => {
    if (isNew && taken.includes(provider.name.trim())) fail(t("provider.taken"));
    else if (provider.models.length === 0) fail(t("provider.noModels"));
    else void finish(commands.saveProvider);
  };

  const usesVariable = provider.api_key_env !== null;
  const keepsKey = !isNew && saved.api_key_env === null && saved.base_url === provider.base_url;
  return (
    <SettingsSection title={isNew ? t("models.add") : t("provider.edit", { name: saved.name })}>
      <form
        ref={form}
        className="provider-form"
        onKeyDown={(event) => event.key === "Enter" && isComposing(event.nativeEvent) && event.preventDefault()}
        onSubmit={(event) => {
          event.preventDefault();
          save();
        }}
      >
        <Field label={t("provider.name")} readOnly={!isNew} {...text("name")} />
        <Segments
          label={t("provider.kind")}
          className="field"
          options={KINDS}
          name={(kind) => t(`provider.${kind}`)}
          value={provider.kind}
          onChange={(kind) => change({ kind })}
        />
        <Field label={t("provider.url")} {...text("base_url")} />
        <Segments
          label={t("provider.keyPlace")}
          className="field"
          options={["keychain", "variable"]}
          name={(place) => t(`provider.${place}`)}
          value={usesVariable ? "variable" : "keychain"}
          onChange={(place) =>
            change({ api_key_env: place === "variable" ? (saved.api_key_env ?? usualKeyVariable ?? "") : null })
          }
        />
        {usesVariable && (
          <Field label={t("provider.variableName")} hint={t("provider.variableHint")} {...text("api_key_env")} />
        )}
        {!usesVariable && (
          <Field
            ref={keyField}
            name="key"
            type="password"
            label={t("provider.key")}
            hint={t(keepsKey ? "provider.keptKeyHint" : "provider.keyHint")}
          />
        )}
        <ModelList
          known={known}
          chosen={provider.models}
          onChange={(models) => {
            offer(models);
            change({ models });
          }}
        >
          <Button onClick={fetchModels}>{t("provider.fetch")}</Button>
        </ModelList>
        <Field
          name="context_window"
          type="number"
          min={1}
          max={100_000_000}
          label={t("provider.context")}
          placeholder={t("provider.contextHint")}
          value={provider.context_window ?? ""}
          onChange={(event) => change({ context_window: Math.trunc(event.target.valueAsNumber) || null })}
        />
        <footer>
          <p role="status" data-state={outcome?.state}>
            {outcome?.text}
          </p>
          <Button onClick={test}>{t("provider.test")}</Button>
          {!isNew && (
            <Button
              tone={isRemoving ? "danger" : "plain"}
              onBlur={() => setRemoving(false)}
              onClick={() => (isRemoving ? finish(() => commands.removeProvider(saved)) : setRemoving(true))}
            >
              {t(isRemoving ? "provider.confirmRemove" : "provider.remove")}
            </Button>
          )}
          <span className="grow" />
          <Button onClick={onDone}>{t("common.cancel")}</Button>
          <Button tone="primary" type="submit">
            {t("workspace.save")}
          </Button>
        </footer>
      </form>
    </SettingsSection>
  );
}
