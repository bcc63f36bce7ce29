import type { Agent } from "../bindings";
import { AGENT_NAMES } from "../i18n/agents";

export function AgentLabel({ agent }: { agent: Agent }) {
  return (
    <span className="agent" data-agent={agent}>
      {AGENT_NAMES[agent]}
    </span>
  );
}
