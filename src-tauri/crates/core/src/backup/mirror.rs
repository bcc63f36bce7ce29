//! Makes one database hold what another does, less the messages that can be read from their sources again.
//!
//! The schema and all tables are taken as they are found. Only `NARROWED` knows any by name.

use std::path::Path;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::store::events::MESSAGE_RETRACT;
use crate::store::{self, Sql};

/// A table, the rows of it that may have changed, and those of them that are wanted.
type Narrowing = (&'static str, &'static str, &'static str);

/// These grow with the text, so only the rows of sessions that changed are looked at. The order matters.
const NARROWED: &[Narrowing] = &[
    ("events", "session IN touched", "session IN touched AND subject = 0 OR session IN touched_whole"),
    ("usage", "session IN touched", "session IN touched_whole"),
    ("usage_totals", "session IN touched", "session IN touched_whole"),
    ("block_owners", "session IN touched", "session IN touched_whole"),
    ("blocks", "id IN moved", "id IN moved AND id IN (SELECT block FROM main.block_owners)"),
    ("chunks", "block IN moved", "block IN moved AND block IN (SELECT block FROM main.block_owners)"),
    // Work in flight and hints mean nothing at a later time.
    ("journal", "0", "0"),
    ("changes", "0", "0"),
    ("sqlite_sequence", "1", "1"),
];

/// How a copy stands to the live database.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It is empty, or of an earlier state.
    Follows,
    OtherFormat,
    /// It is of another library, or of a later state than the live one.
    Foreign,
}

pub struct Mirror(Connection);

impl Mirror {
    pub fn open(copy: &Path, live: &Path) -> Result<Self> {
        // Without the flag to create, a database that has gone is an error rather than an empty one.
        let mut db = Connection::open_with_flags(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        store::wait_when_busy(&mut db)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        db.execute_batch("PRAGMA page_size = 8192; PRAGMA foreign_keys = OFF; PRAGMA fullfsync = ON;")?;
        db.run("ATTACH CAST(? AS TEXT) AS live", [live.as_os_str().as_encoded_bytes()])?;
        db.execute_batch("PRAGMA main.cache_size = -512; PRAGMA live.cache_size = -512;")?;
        Ok(Self(db))
    }

    /// For a live database that is damaged, and must stay exactly as it is.
    pub fn sparing_live(self) -> Result<Self> {
        self.0.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(self)
    }

    pub fn fit(&self) -> Result<Fit> {
        let (version, live_version) = (self.number("main.user_version")?, self.number("live.user_version")?);
        let sql = "SELECT (SELECT secret FROM main.library) != (SELECT secret FROM live.library) OR EXISTS (
                       SELECT 1 FROM main.sqlite_sequence AS copy
                       WHERE seq > (SELECT total(seq) FROM live.sqlite_sequence WHERE name = copy.name))";
        Ok(if version > 0 && self.0.value(sql, [])? {
            Fit::Foreign
        } else if version > 0 && version != live_version {
            Fit::OtherFormat
        } else {
            Fit::Follows
        })
    }

    /// One transaction, on one snapshot of the live database. `roots` are the source folders that are being read.
    pub fn update(&self, roots: &[String]) -> Result<()> {
        let transaction = self.0.unchecked_transaction()?;
        if self.number("main.user_version")? == 0 {
            let sql = "SELECT sql FROM live.sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY type != 'table'";
            self.0.execute_batch(&self.0.column::<String>(sql, [])?.join(";\n"))?;
            self.0.pragma_update(None, "user_version", self.number("live.user_version")?)?;
        }
        self.choose_sessions(roots)?;
        let sql = "SELECT name FROM main.sqlite_schema WHERE type = 'table'";
        for table in self.0.column::<String>(sql, [])? {
            if NARROWED.iter().all(|&(narrowed, ..)| narrowed != table) {
                self.copy_table(&table, "1", "1")?;
            }
        }
        self.0.execute_batch("CREATE TEMP TABLE owned AS SELECT DISTINCT block FROM main.block_owners")?;
        for &(table, among, wanted) in NARROWED {
            self.copy_table(table, among, wanted)?;
            if table == "block_owners" {
                // A block never changes, so only those that came or went are looked at.
                self.0.execute_batch(
                    "CREATE TEMP TABLE moved AS SELECT block FROM main.block_owners WHERE block NOT IN owned
                     UNION SELECT block FROM owned WHERE block NOT IN (SELECT block FROM main.block_owners)",
                )?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// Rewrites the copy from its rows, which leaves nothing of those that were deleted.
    pub fn compact(&self) -> Result<()> {
        Ok(self.0.execute_batch("VACUUM main")?)
    }

    pub fn is_mostly_empty(&self) -> Result<bool> {
        Ok(self.number("main.freelist_count")? * 2 > self.number("main.page_count")?)
    }

    /// Finds the sessions that changed, and those of them that their source may not give back in full.
    fn choose_sessions(&self, roots: &[String]) -> Result<()> {
        self.0.execute_batch("CREATE TEMP TABLE readable (address TEXT PRIMARY KEY)")?;
        let sql = "SELECT address, root, transcript FROM live.sources AS source WHERE file_identity NOT NULL
                   AND NOT EXISTS (SELECT 1 FROM live.sources WHERE identity = source.identity AND address != source.address)";
        let mut sources = self.0.prepare(sql)?;
        for source in sources.query_map([], |row| <(String, String, String)>::try_from(row))? {
            let (address, root, transcript) = source?;
            if roots.contains(&root) && Path::new(&transcript).exists() {
                self.0.run("INSERT INTO readable VALUES (?)", [address])?;
            }
        }
        let (columns, is_held) = (self.columns("sessions")?, "id IN (SELECT session FROM main.block_owners)");
        let is_same = matching("live", "sessions", &columns);
        let news = "live.events WHERE id > (SELECT total(seq) FROM main.sqlite_sequence WHERE name = 'events')";
        Ok(self.0.execute_batch(&format!(
            "CREATE TEMP TABLE whole AS SELECT id FROM live.sessions
             WHERE address IS NULL OR address NOT IN readable OR missing OR problems OR file_generation
             OR id IN (SELECT session FROM {news} AND kind = {MESSAGE_RETRACT})
             OR {is_held} AND EXISTS (SELECT 1 FROM live.events WHERE session = sessions.id AND kind = {MESSAGE_RETRACT});

             CREATE TEMP TABLE touched AS SELECT DISTINCT session FROM {news}
             UNION SELECT id FROM main.sessions AS row WHERE NOT EXISTS ({is_same})
             UNION SELECT id FROM live.sessions WHERE (id IN whole) != ({is_held});

             CREATE TEMP TABLE touched_whole AS SELECT id FROM whole WHERE id IN touched;"
        ))?)
    }

    fn copy_table(&self, table: &str, among: &str, wanted: &str) -> Result<()> {
        let columns = self.columns(table)?;
        let (in_live, in_copy) = (matching("live", table, &columns), matching("main", table, &columns));
        let columns = columns.join(", ");
        Ok(self.0.execute_batch(&format!(
            "DELETE FROM main.\"{table}\" AS row WHERE ({among}) AND NOT (({wanted}) AND EXISTS ({in_live}));
             INSERT INTO main.\"{table}\" ({columns})
             SELECT {columns} FROM live.\"{table}\" AS row WHERE ({wanted}) AND NOT EXISTS ({in_copy});"
        ))?)
    }

    /// Quoted, and without the generated ones.
    fn columns(&self, table: &str) -> Result<Vec<String>> {
        self.0.column("SELECT format('\"%w\"', name) FROM pragma_table_info(?, 'main')", [table])
    }

    fn number(&self, pragma: &str) -> Result<i64> {
        self.0.value(&format!("PRAGMA {pragma}"), [])
    }
}

/// A query for the rows of a table that equal the outer query's `row`.
fn matching(database: &str, table: &str, columns: &[String]) -> String {
    let equalities: Vec<_> = columns.iter().map(|column| format!("{column} IS row.{column}")).collect();
    format!("SELECT 1 FROM {database}.\"{table}\" WHERE {}", equalities.join(" AND "))
}
