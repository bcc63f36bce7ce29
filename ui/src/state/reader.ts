import { create } from "zustand";
import { persist } from "zustand/middleware";

interface ReadingPreferences {
  /** Leaves out tools, reasoning, commands and injected context. */
  conversationOnly: boolean;
  showOutline: boolean;
}

export const useReadingPreferences = create<ReadingPreferences>()(
  persist((): ReadingPreferences => ({ conversationOnly: false, showOutline: false }), { name: "reading" }),
);

/** What actions can ask of the conversation that is on screen. */
interface Reader {
  stepPrompt?: (side: "older" | "newer") => void;
  /** Present while the find bar is open. */
  stepMatch?: (by: 1 | -1) => void;
  /** Counts requests for the find bar, each of which gives it the focus. Zero while it is closed. */
  findRequests: number;
  findText: string;
  /** The prompt of the turn at the top of the view or, if that is not loaded, a message of that turn. */
  turnMessageId?: string;
}

export const useReader = create<Reader>(() => ({ findRequests: 0, findText: "" }));
