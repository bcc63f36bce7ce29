import { Button } from "../components/Button";

export function More({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <div className="more">
      <Button tone="link" onClick={onClick}>
        {label}
      </Button>
    </div>
  );
}
