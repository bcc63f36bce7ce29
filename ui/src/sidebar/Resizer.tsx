import { t } from "i18next";
import { DEFAULT_SIDEBAR_WIDTH, usePreferences } from "../state/preferences";

const [MIN_WIDTH, MAX_WIDTH] = [300, 720];
const STEPS: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

function resize(width: number) {
  usePreferences.setState({ sidebarWidth: Math.round(Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, width))) });
}

export function Resizer() {
  const width = usePreferences((preferences) => preferences.sidebarWidth);
  return (
    <hr
      className="resizer"
      tabIndex={0}
      aria-label={t("sidebar.resize")}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={MAX_WIDTH}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resize(event.clientX)}
      onDoubleClick={() => resize(DEFAULT_SIDEBAR_WIDTH)}
      onKeyDown={(event) => resize(width + (STEPS[event.key] ?? 0))}
    />
  );
}
