/// The one declaration of every API method. Calls `$consumer!` with the whole table, from which the Tauri commands,
/// their permissions, their TypeScript bindings and the JSON-RPC methods are all made.
#[macro_export]
macro_rules! api_methods {
    ($consumer:ident) => {
        $consumer! {
            /// Returns once all that is on disk now is read, kept and searchable.
            sync(NoParams) -> SyncReport;
            /// How far background reading and indexing are.
            sync_status(NoParams) -> SyncStatus;
            /// Lines and files that could not be read, with their causes.
            list_problems(ListProblems) -> ProblemPage;
            /// Lets readers follow the link that a `link_leads_outside` problem names.
            allow_linked_folder(AllowLinkedFolder) -> Done;

            /// Top-level sessions.
            list_sessions(ListSessions) -> SessionPage;
            get_session(TargetParams) -> SessionSummary;
            /// Active and archived sessions whose title holds every word: titles that start so first, then the latest.
            search_titles(SearchTitles) -> SessionPage;

            /// The newest page first, each page in reading order.
            history_page(HistoryPageParams) -> HistoryPage;
            /// Messages around a message or turn, with cursors in both directions.
            history_window(HistoryWindowParams) -> HistoryWindow;
            locate_message(LocateMessage) -> MessageLocation;
            /// A piece of a part that a page showed only the start of.
            read_content(ReadContent) -> Content;
            /// A piece of one part of one message.
            read_field(ReadField) -> Content;
            /// A tool call as a shell command, or as diffs of the files that it changes.
            read_call(ReadCall) -> CallView;
            /// Oldest first.
            list_turns(ListTurns) -> TurnPage;
            /// The best hit per session, or every matching message within `target`, newest first.
            search(SearchParams) -> SearchPage;
            /// Every occurrence of a text in one session.
            find_in_session(FindInSession) -> Finds;
            overview(NoParams) -> Overview;
            /// The sizes of a list's groups by date.
            count_by_activity(CountByActivity) -> Counts;

            title_snapshot(TargetParams) -> TitleSnapshot;
            /// An empty title goes back to the first prompt.
            set_title(SetTitle) -> Mutation;
            archive_session(TargetParams) -> Mutation;
            /// Makes an archived or trashed session active.
            restore_session(TargetParams) -> Mutation;
            /// Moves a session to the trash.
            delete_session(TargetParams) -> Mutation;
            /// Removes a session's text from the library for good. The agent's own file remains.
            purge_session(TargetParams) -> Mutation;
            pin_session(PinSession) -> Mutation;
            move_session(MoveSession) -> Mutation;
            fork_session(ForkSession) -> Mutation;
            copy_session(CopySession) -> Mutation;
            /// One action on many sessions, as one undo step.
            bulk(BulkParams) -> BulkReport;
            undo(UndoParams) -> UndoReport;
            redo(UndoParams) -> UndoReport;
            /// What `undo` and `redo` would do next.
            undo_state(NoParams) -> UndoState;

            /// In sidebar order.
            list_workspaces(ListWorkspaces) -> WorkspaceList;
            create_workspace(CreateWorkspace) -> WorkspaceId;
            rename_workspace(RenameWorkspace) -> Done;
            reorder_workspace(ReorderWorkspace) -> Done;
            merge_workspace(MergeWorkspace) -> Done;
            /// Its sessions go to the workspace for sessions with no project.
            remove_workspace(RemoveWorkspace) -> Done;

            /// Reads local files only, and never returns a key.
            model_settings(NoParams) -> ModelSettingsView;
            /// Adds a provider, or replaces the one of that name. The first model becomes the default if none is.
            save_provider(ProviderForm) -> Done;
            remove_provider(ProviderName) -> Done;
            /// May ask the user to unlock the keychain.
            provider_key_status(ProviderName) -> KeyStatus;
            /// Asks the provider's server which models it has.
            fetch_models(ProviderForm) -> ModelList;
            /// Asks one model for a few tokens.
            test_connection(ProviderForm) -> Done;
            /// Sets or removes the default model, or a workspace's.
            choose_model(ChooseModel) -> Done;
            approve_plugin(ApprovePlugin) -> Done;

            /// Says where `generate_titles` would send prompts, and sends nothing.
            plan_titles(GenerateTitles) -> TitlePlan;
            /// Returns once the model has answered.
            generate_title(GenerateTitle) -> Mutation;
            /// Returns when all are done or the run is cancelled. One undo step.
            generate_titles(GenerateTitles) -> TitlesReport;
            cancel_operation(CancelOperation) -> Done;

            /// Opens a chat in a new session, which is listed from its first prompt on.
            new_chat(NewChat) -> ChatState;
            /// Opens a chat in the session itself if `canChat`, and otherwise in a copy.
            continue_here(ContinueHere) -> ChatState;
            /// Makes the runtime binding that sending, stopping and changing the model need.
            open_chat(TargetParams) -> ChatState;
            /// Stops any reply first.
            close_chat(TargetParams) -> ChatState;
            chat_state(TargetParams) -> ChatState;
            /// Returns once the prompt is durable. The reply arrives as hints.
            send_message(ChatText) -> ChatState;
            /// Keeps the text so far, as an interrupted turn.
            stop_reply(TargetParams) -> ChatState;
            /// Retracts the last reply, and asks again.
            retry_reply(TargetParams) -> ChatState;
            set_chat_model(SetChatModel) -> ChatState;
            save_draft(ChatText) -> Done;

            list_sources(NoParams) -> SourceList;
            add_source(SourceFolderParams) -> Done;
            /// What was read from it stays in the library, as it does when a source is switched off.
            remove_source(SourceFolderParams) -> Done;
            set_source_enabled(SourceFolderParams) -> Done;
            get_preferences(NoParams) -> Preferences;
            set_preferences(SetPreferences) -> Preferences;
            storage_usage(NoParams) -> StorageUsage;

            preview_import(ImportParams) -> ImportPreview;
            /// Reads an export or a bundle. A later export updates its conversations rather than doubling them.
            import(ImportParams) -> ImportReport;
            /// Writes conversations as Markdown, HTML or JSON files, with recognisable secrets masked by default.
            export_sessions(ExportSessions) -> ExportReport;
            /// Backs up a selection or the whole library, with titles, workspaces and the vault.
            export_bundle(ExportBundle) -> BundleReport;

            preview_put_back(TargetParams) -> FilePlan;
            /// Creates the agent's deleted files again. Never overwrites one.
            put_back(TargetParams) -> Mutation;
            /// The command that resumes a session in its own agent, in its workspace's folder.
            resume_command(ResumeParams) -> Resume;
            /// Writes a conversation as a new session of an agent.
            continue_in(ContinueIn) -> Continuation;
            preview_removal(SelectionParams) -> FilePlan;
            /// Removes trashed sessions' files from their agents. Restoring a session puts them back.
            remove_from_agent(SelectionParams) -> BulkReport;
            /// The workspaces whose folder is gone.
            missing_folders(NoParams) -> MissingFolders;
            /// Where a workspace's folder may be now.
            suggest_folders(WorkspaceParams) -> FolderSuggestions;
            preview_relink(RelinkParams) -> RelinkPlan;
            /// Points a workspace, and so all its sessions, at a new folder. One undo step.
            relink_workspace(RelinkParams) -> BulkReport;
        }
    };
}
