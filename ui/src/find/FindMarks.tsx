import type { Find } from "../bindings";

const SLOTS = 200;

interface FindMarksProps {
  matches: Find[];
  current: number;
  /** How many the conversation has. */
  messages: number;
  onChoose: (index: number) => void;
}

/** Where in the whole conversation the matches are, over the scrollbar. The find bar does the same by keyboard. */
export function FindMarks({ matches, current, messages, onChoose }: FindMarksProps) {
  const slots = new Map<number, number>();
  matches.forEach(({ index }, match) => {
    const slot = Math.floor(((index + 0.5) / messages) * SLOTS);
    if (!slots.has(slot) || match === current) slots.set(slot, match);
  });
  return (
    <div className="find-marks" aria-hidden>
      {[...slots].map(([slot, match]) => (
        <i
          key={slot}
          style={{ top: `${(slot / SLOTS) * 100}%` }}
          data-current={match === current || undefined}
          onPointerDown={(event) => {
            event.preventDefault();
            onChoose(match);
          }}
        />
      ))}
    </div>
  );
}
