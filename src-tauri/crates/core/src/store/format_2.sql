-- The row shows what a quick pass over its file found, and the messages are not all stored yet.
ALTER TABLE sessions ADD COLUMN surveyed INTEGER NOT NULL DEFAULT 0;

DROP INDEX sessions_by_activity;
DROP INDEX sessions_by_workspace;
ALTER TABLE sessions DROP COLUMN listed;
ALTER TABLE sessions ADD COLUMN listed INTEGER GENERATED ALWAYS AS
    ((settled OR surveyed) AND has_content AND NOT superseded AND relation IS NOT 'subagent');
CREATE INDEX sessions_by_activity ON sessions (updated_at, id, lifecycle) WHERE listed;
CREATE INDEX sessions_by_workspace ON sessions (workspace, lifecycle, pinned, rank, id, updated_at) WHERE listed;

-- A scan compares a folder with the library from these two alone.
CREATE INDEX sources_by_root ON sources (root, address, stamp);
DROP INDEX sessions_by_address;
CREATE INDEX sessions_by_address ON sessions (address, missing) WHERE address IS NOT NULL;
