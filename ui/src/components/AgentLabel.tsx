import { t } from "i18next";
import type { Agent } from "../bindings";

export function AgentLabel({ agent }: { agent: Agent }) {
  return (
    <span className="agent" data-agent={agent}>
      {t(`agent.${agent}`)}
    </span>
  );
}
