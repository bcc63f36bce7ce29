export const recoveryEn = {
  recovery: {
    title: "The library's database is damaged",
    stopped: "Threadkeep has stopped using this file and left it as it is. Your agents' own files are not affected.",
    backup:
      "The automatic backup of {{when}} has your titles, your arrangement and the conversations that exist nowhere else.",
    noBackup: "There is no automatic backup yet, so whatever cannot be read from this file will be missing.",
    plan: "The damaged file is kept, and what can still be read from it is saved. Then your agents' conversations are read again.",
    restore: "Restore the backup",
    rebuild: "Rebuild the library",
    busy: "Recovering…",
    done: "The library is ready again",
    upToDate: "Everything was recovered, up to your last change.",
    asOf: "The backup of {{when}} was restored. Later changes could not be read.",
    afresh: "There was no usable backup, so the library starts afresh from your agents' files.",
    emptied_one:
      "One conversation was deleted by its agent after the backup. “Put back…” restores it if the vault has it.",
    emptied_other:
      "{{count, number}} conversations were deleted by their agents after the backup. “Put back…” restores those that the vault has.",
    keptIn: "The damaged files are kept in this folder. Move or delete it before you delete a conversation forever.",
    open: "Open the library",
  },
};
