import { t } from "i18next";
import { type ReactNode, useState } from "react";
import type { Share } from "../bindings";
import { Button } from "../components/Button";
import { formatNumber, formatRoughly } from "../i18n/format";
import type { ListFilter } from "../state/listing";
import { leadTo } from "./lead";

const SHOWN = 8;

interface Row {
  label: ReactNode;
  filter: ListFilter;
  share: Share;
}

const tokensOf = ({ usage }: Share) => usage.input + usage.cached + usage.output;

export function Shares({ name, rows }: { name: string; rows: Row[] }) {
  const [isWhole, setWhole] = useState(false);
  if (rows.length === 0) return null;
  const most = (measure: (share: Share) => number) => rows.reduce((top, row) => Math.max(top, measure(row.share)), 1);
  const [mostSessions, mostTokens] = [most((share) => share.sessions), most(tokensOf)];
  return (
    <div className="shares">
      <table aria-label={name}>
        <thead>
          <tr>
            <th>{name}</th>
            <th>{t("overview.conversations")}</th>
            <th>{t("overview.tokens")}</th>
          </tr>
        </thead>
        <tbody>
          {(isWhole ? rows : rows.slice(0, SHOWN)).map(({ label, filter, share }) => (
            // The button's click arrives here too.
            <tr key={JSON.stringify(filter)} onClick={() => leadTo(filter)}>
              <th scope="row">
                <button type="button" className="truncate">
                  {label}
                </button>
              </th>
              <Bar value={share.sessions} most={mostSessions} text={formatNumber(share.sessions)} />
              <Bar value={tokensOf(share)} most={mostTokens} text={formatRoughly(tokensOf(share))} />
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > SHOWN && (
        <Button tone="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? t("common.showLess") : t("overview.showAll", { total: rows.length })}
        </Button>
      )}
    </div>
  );
}

function Bar({ value, most, text }: { value: number; most: number; text: string }) {
  return (
    <td title={formatNumber(value)}>
      <div className="share-bar">
        <span>{text}</span>
        <span>{value > 0 && <i style={{ width: `${(100 * value) / most}%` }} />}</span>
      </div>
    </td>
  );
}
