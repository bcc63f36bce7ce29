//! What takes the space in the library.

use std::path::Path;

use anyhow::Result;
use threadkeep_model::Agent;

use crate::Client;
use crate::api::{AgentStorage, NoParams, SessionStorage, StorageUsage};
use crate::ops::summary;
use crate::store::{Named, Sql, sessions};

const LARGEST: usize = 20;

struct Share {
    session: i64,
    agent: Agent,
    is_listed: bool,
    is_trashed: bool,
    history: u64,
    vault: u64,
}

pub fn storage_usage(Client { core, .. }: &Client, _: NoParams) -> Result<StorageUsage> {
    core.store.read(|db| {
        // Text that a fork or copy shares is split evenly between its owners.
        let mut shares = db.all(
            "SELECT id, agent, listed, lifecycle = 'trashed',
                (SELECT total((length(data) + (SELECT total(length(data)) FROM chunks WHERE block = blocks.id))
                              / (SELECT count(*) FROM block_owners WHERE block = blocks.id))
                 FROM block_owners JOIN blocks ON blocks.id = block WHERE session = sessions.id),
                (SELECT total(stored_bytes) FROM kept_files WHERE session = sessions.id)
             FROM sessions",
            [],
            |row| {
                let (session, Named(agent), is_listed, is_trashed, history, vault): (_, _, _, _, f64, f64) =
                    row.try_into()?;
                Ok(Share { session, agent, is_listed, is_trashed, history: history as u64, vault: vault as u64 })
            },
        )?;
        shares.sort_by_key(|share| std::cmp::Reverse(share.history + share.vault));
        let of_agent = |&agent: &Agent| {
            let shares = || shares.iter().filter(move |share| share.agent == agent);
            let (history, vault) = (shares().map(|share| share.history).sum(), shares().map(|share| share.vault).sum());
            let sessions = shares().filter(|share| share.is_listed).count() as u32;
            shares().next().map(|_| AgentStorage { agent, sessions, history, vault })
        };
        let of_session = |&Share { session, agent, history, vault, .. }: &Share| {
            Ok(SessionStorage { session: summary::link(&sessions::get(db, session)?), agent, history, vault })
        };
        let database = ["sqlite", "sqlite-wal"]
            .map(|extension| size(&core.folder.database().with_extension(extension)))
            .iter()
            .sum();
        let (index, vault) = (size(&core.folder.index()), size(&core.folder.vault()));
        Ok(StorageUsage {
            folder: core.folder.path().to_string_lossy().into_owned(),
            other: size(core.folder.path()).saturating_sub(database + index + vault),
            database,
            index,
            vault,
            trash: shares.iter().filter(|share| share.is_trashed).map(|share| share.history + share.vault).sum(),
            agents: Agent::ALL.iter().filter_map(of_agent).collect(),
            largest: shares.iter().take(LARGEST).map(of_session).collect::<Result<_>>()?,
        })
    })
}

fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}
