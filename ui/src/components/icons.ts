import { Archive, Bot, CopyPlus, GitBranch, MessagesSquare, Trash2 } from "lucide-react";

export const LIFECYCLE_ICONS = { active: MessagesSquare, archived: Archive, trashed: Trash2 };

export const RELATION_ICONS = { fork: GitBranch, copy: CopyPlus, subagent: Bot };
