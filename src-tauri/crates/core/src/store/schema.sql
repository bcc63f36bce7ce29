-- Signs cursors, and ties the index to this database.
CREATE TABLE library (secret BLOB NOT NULL) STRICT;
INSERT INTO library VALUES (randomblob(32));

CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    root TEXT,
    -- Null until placed by hand.
    position INTEGER,
    custom INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO workspaces (id, name) VALUES (1, 'No project');

-- Where new sessions start. A merge leaves several folders pointing at one workspace.
CREATE TABLE workspace_folders (
    folder TEXT PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces
) STRICT, WITHOUT ROWID;

-- One row per session: its arrangement, and a projection of its events for lists.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    canonical_id TEXT UNIQUE,
    -- The agent and its own id. Null when no source feeds the session.
    identity TEXT UNIQUE,
    address TEXT,
    missing INTEGER NOT NULL DEFAULT 0,
    -- Raised by every write from a source; the token of their compare-and-swap.
    revision INTEGER NOT NULL DEFAULT 0,
    file_generation INTEGER NOT NULL DEFAULT 0,
    storage_generation INTEGER NOT NULL DEFAULT 0,
    -- Its source has been read to the end at least once.
    settled INTEGER NOT NULL DEFAULT 0,

    title TEXT NOT NULL DEFAULT '',
    title_origin TEXT,
    title_sequence INTEGER NOT NULL DEFAULT 0,
    source_owns_title INTEGER NOT NULL DEFAULT 0,
    source_title_token TEXT,
    source_title_hash INTEGER,
    -- Of a title that we are writing to the agent, so that reading it back is no change.
    delivered_title_hash INTEGER,

    preview TEXT NOT NULL DEFAULT '',
    project TEXT,
    model TEXT,
    topic_id TEXT,
    prompts INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    has_content INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    cached_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    problems INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL DEFAULT 0,

    workspace INTEGER NOT NULL DEFAULT 1 REFERENCES workspaces,
    position INTEGER,
    pinned INTEGER NOT NULL DEFAULT 0,
    lifecycle TEXT NOT NULL DEFAULT 'active',
    lifecycle_generation INTEGER NOT NULL DEFAULT 0,
    -- We removed its files; leaving the trash puts them back.
    removed_from_agent INTEGER NOT NULL DEFAULT 0,
    -- Each mark names the change that gave a facet its value. Undo checks it, and puts the earlier one back.
    lifecycle_mark INTEGER NOT NULL DEFAULT 0,
    placement_mark INTEGER NOT NULL DEFAULT 0,
    pin_mark INTEGER NOT NULL DEFAULT 0,
    title_mark INTEGER NOT NULL DEFAULT 0,

    relation TEXT,
    parent INTEGER REFERENCES sessions ON DELETE SET NULL,
    parent_identity TEXT,
    parent_call TEXT,
    successor INTEGER REFERENCES sessions ON DELETE SET NULL,
    successor_identity TEXT,
    hidden_by_agent INTEGER NOT NULL DEFAULT 0,
    superseded INTEGER NOT NULL DEFAULT 0,

    listed INTEGER GENERATED ALWAYS AS (settled AND has_content AND NOT superseded AND relation IS NOT 'subagent'),
    -- The factor leaves room to place sessions by hand between two that are a millisecond apart.
    rank INTEGER GENERATED ALWAYS AS (coalesce(position, updated_at * 1024))
) STRICT;
CREATE INDEX sessions_by_activity ON sessions (updated_at, id, lifecycle) WHERE listed;
CREATE INDEX sessions_by_workspace ON sessions (workspace, lifecycle, pinned, rank, id, updated_at) WHERE listed;
CREATE INDEX sessions_by_address ON sessions (address) WHERE address IS NOT NULL;
CREATE INDEX sessions_by_topic ON sessions (topic_id) WHERE topic_id IS NOT NULL;
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX sessions_by_successor ON sessions (successor) WHERE successor IS NOT NULL;
CREATE INDEX sessions_by_parent_identity ON sessions (parent_identity) WHERE parent_identity IS NOT NULL;
CREATE INDEX sessions_by_successor_identity ON sessions (successor_identity) WHERE successor_identity IS NOT NULL;

-- Every session's log. The id is the sequence number; an event holds at snapshot S while id <= S < until.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    -- The hash of the message id that the event is about; 0 for the session itself.
    subject INTEGER NOT NULL,
    until INTEGER,
    replaces INTEGER,
    -- Which indexing stage takes the event's text, if any.
    stage INTEGER,
    -- Message events: the order key, and where the body lies.
    ord INTEGER,
    message_kind INTEGER,
    digest INTEGER,
    block INTEGER,
    offset INTEGER,
    -- Prompts only.
    at INTEGER,
    -- Other events: JSON, and for a title who chose it.
    payload TEXT,
    origin TEXT
) STRICT;
CREATE INDEX events_by_subject ON events (session, subject);
CREATE INDEX events_in_order ON events (session, ord) WHERE ord IS NOT NULL;
CREATE INDEX prompts_by_time ON events (at, session) WHERE at IS NOT NULL;
CREATE INDEX prompts_in_order ON events (session, ord) WHERE message_kind = 0;

-- Message bodies, several to a zstd frame.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    messages INTEGER NOT NULL,
    -- Of its messages' whole parts, uncompressed.
    bytes INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;

-- What did not fit into a block of a long part: its bytes from `start` on.
CREATE TABLE chunks (
    block INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    part INTEGER NOT NULL,
    start INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (block, offset, part, start)
) STRICT;

-- A block lives while it has an owner. Every owner's log refers to all of it.
CREATE TABLE block_owners (
    session INTEGER NOT NULL,
    block INTEGER NOT NULL,
    PRIMARY KEY (session, block)
) STRICT, WITHOUT ROWID;
CREATE INDEX block_owners_by_block ON block_owners (block);

CREATE TABLE usage (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    response INTEGER NOT NULL,
    model TEXT,
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    -- Another session, such as the one that this was forked from, counts the response in totals.
    is_copy INTEGER NOT NULL,
    PRIMARY KEY (session, response)
) STRICT, WITHOUT ROWID;
CREATE INDEX usage_by_response ON usage (response);

CREATE TABLE chats (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    draft TEXT NOT NULL DEFAULT '',
    omitted_turns INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A reply that is streaming. When it ends, or its process is found dead, it moves into the log.
CREATE TABLE replies (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    prompt_id TEXT NOT NULL,
    message_id TEXT NOT NULL,
    model TEXT NOT NULL,
    text TEXT NOT NULL DEFAULT '',
    reasoning TEXT NOT NULL DEFAULT ''
) STRICT;

-- How far each file has been read. Several may feed one identity.
CREATE TABLE sources (
    address TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    identity TEXT NOT NULL,
    transcript TEXT NOT NULL,
    file_identity INTEGER,
    stamp INTEGER NOT NULL,
    reader_version INTEGER NOT NULL,
    checkpoint BLOB,
    -- Equal to `stamp` once the vault has what was read.
    kept_stamp INTEGER NOT NULL
) STRICT;
CREATE INDEX sources_by_identity ON sources (identity);

-- See `store/kept.rs`. A later row for a path is a later version.
CREATE TABLE kept_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    anchor TEXT NOT NULL,
    is_support INTEGER NOT NULL,
    blob TEXT NOT NULL UNIQUE,
    bytes INTEGER NOT NULL,
    stored_bytes INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    file_identity INTEGER NOT NULL,
    edges INTEGER NOT NULL
) STRICT;
CREATE INDEX kept_files_by_session ON kept_files (session, path);

-- Titles that their agents have not been given yet.
CREATE TABLE deliveries (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    title_sequence INTEGER NOT NULL
) STRICT;

-- What each "Continue in" handed over.
CREATE TABLE continuations (
    operation TEXT PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    agent TEXT NOT NULL,
    turn_id TEXT,
    snapshot INTEGER NOT NULL,
    last_ord INTEGER NOT NULL,
    folder TEXT NOT NULL,
    title TEXT NOT NULL
) STRICT;

CREATE TABLE aliases (address TEXT PRIMARY KEY, identity TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- `origin` is the address whose read, or the root whose scan, met the problem.
CREATE TABLE problems (
    origin TEXT NOT NULL,
    path TEXT NOT NULL,
    cause TEXT NOT NULL,
    agent TEXT NOT NULL,
    count INTEGER NOT NULL,
    lines TEXT NOT NULL,
    -- The subjects of the messages that the first few followed.
    spots TEXT NOT NULL,
    PRIMARY KEY (origin, path, cause)
) STRICT, WITHOUT ROWID;

-- Titles that one file gives to whichever session holds a message.
CREATE TABLE message_titles (subject INTEGER PRIMARY KEY, title TEXT NOT NULL) STRICT;

-- Hashes of what was purged, so that the source does not bring it back.
CREATE TABLE tombstones (
    identity INTEGER NOT NULL,
    subject INTEGER NOT NULL,
    PRIMARY KEY (identity, subject)
) STRICT, WITHOUT ROWID;

CREATE TABLE receipts (
    operation TEXT PRIMARY KEY,
    source_key TEXT NOT NULL,
    turn_id TEXT,
    child_key TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE journal (operation TEXT PRIMARY KEY, entry TEXT NOT NULL) STRICT;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    operation TEXT NOT NULL UNIQUE,
    interface TEXT NOT NULL,
    action TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    -- Orders the last do, undo or redo of all steps.
    touched INTEGER NOT NULL,
    -- Off once a plain undo or redo should pass this step by.
    offered INTEGER NOT NULL DEFAULT 1,
    -- A relink changes a workspace and files instead of sessions.
    relink TEXT
) STRICT;
CREATE INDEX steps_by_touch ON steps (touched);

CREATE TABLE step_changes (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    PRIMARY KEY (step, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX step_changes_by_session ON step_changes (session);

-- Hints on their way to every process. They hold no text, so a purge need not look here.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    session_key TEXT,
    generation INTEGER,
    operation TEXT
) STRICT;
