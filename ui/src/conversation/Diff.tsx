import { t } from "i18next";
import { memo } from "react";
import type { DiffLine, FileChange } from "../bindings";
import { asLiteral } from "../text/display";
import { FileButton } from "./FileButton";
import { withinProject } from "./paths";
import { useReading } from "./reading";

const TAGS = { added: "ins", removed: "del", context: "div", gap: "div" } as const;

function Line({ kind, text }: DiffLine) {
  const Tag = TAGS[kind];
  return <Tag data-line={kind}>{`${asLiteral(text)}\n`}</Tag>;
}

export const Diff = memo(function Diff({ change }: { change: FileChange }) {
  const { path, movedTo, kind, added, removed, lines } = change;
  const { project } = useReading();
  const paths = movedTo ? [path, movedTo] : [path];
  return (
    <div className="diff">
      <div className="diff-top facts">
        <span className="truncate path" title={asLiteral(paths.join(" → "))}>
          <bdi>{asLiteral(paths.map((whole) => withinProject(whole, project)).join(" → "))}</bdi>
        </span>
        {kind !== "edit" && <span className="muted">{t(`reading.${kind}`)}</span>}
        {added > 0 && <span data-colour="green">{t("reading.added", { lines: added })}</span>}
        {removed > 0 && <span data-colour="red">{t("reading.removed", { lines: removed })}</span>}
        <span className="grow" />
        <FileButton path={movedTo ?? path} isCompact />
      </div>
      {lines.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls by keyboard.
        <div className="output" tabIndex={0}>
          {lines.map((line, index) => (
            <Line key={index} {...line} />
          ))}
        </div>
      )}
    </div>
  );
});
