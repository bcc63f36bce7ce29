use std::fs;

use serde_json::json;
use threadkeep_core::api::*;
use threadkeep_model::{Agent, ErrorCode};
use threadkeep_testbed::{Home, append, eventually, files, replace};

use crate::app::{App, code, on};

fn vault(home: &Home) -> Vec<Vec<u8>> {
    let folder = home.library().join("vault");
    let blobs = if folder.exists() { files(&folder) } else { Vec::new() };
    let mut contents: Vec<_> =
        blobs.iter().map(|blob| zstd::decode_all(&fs::read(blob).unwrap()[..]).unwrap()).collect();
    contents.sort();
    contents
}

#[test]
fn a_conversation_that_its_agent_deleted_is_put_back_byte_for_byte_with_its_side_files_and_fresh_dates() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    append(&session.path.with_extension("").join("tool-results/big.txt"), "spilled");
    let app = App::synced(&home);
    session.delegate("call", "task", "report");
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    fs::File::options().append(true).open(&session.path).unwrap().set_modified(long_ago).unwrap();
    app.sync_now();
    let before = home.agent_files();

    fs::remove_dir_all(home.path().join(".claude")).unwrap();
    let summary = app.get(&session.target());
    assert!(summary.source_missing && summary.can_put_back);
    assert_eq!(app.preview_put_back(on(&session.target())).unwrap().files.len(), 4);
    assert_eq!(app.put_back(on(&session.target())).unwrap().target_key, summary.target_key);
    assert_eq!(home.agent_files(), before);
    assert!(fs::metadata(&session.path).unwrap().modified().unwrap() > long_ago);
    assert_eq!((app.get(&session.target()).source_missing, app.sync_now().sessions), (false, 1));
    app.assert_sound();
}

#[test]
fn putting_back_never_overwrites_a_file() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    let side_file = session.path.with_extension("").join("tool-results/big.txt");
    append(&side_file, "old");
    let app = App::synced(&home);
    fs::remove_file(&session.path).unwrap();
    fs::write(&side_file, "written since").unwrap();
    app.put_back(on(&session.target())).unwrap();
    assert_eq!((session.path.exists(), fs::read_to_string(side_file).unwrap().as_str()), (true, "written since"));
}

#[test]
fn an_append_extends_the_copy_and_any_other_change_starts_a_new_version() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["first"]);
    let app = App::synced(&home);
    session.turn("second", "done");
    app.sync_now();
    let grown = fs::read_to_string(&session.path).unwrap();
    replace(&session.path, &grown);
    app.sync_now();
    assert_eq!(vault(&home), [grown.as_bytes()]);

    let edited = grown.replace("second", "tenths");
    fs::write(&session.path, &edited).unwrap();
    app.sync_now();
    assert_eq!(vault(&home), [grown.as_bytes(), edited.as_bytes()]);
}

#[test]
fn the_vault_fills_by_itself_only_for_agents_that_expire_files_and_can_be_switched_off() {
    let home = Home::default();
    home.legacy("notes", "never expires", json!({}));
    append(&home.path().join(".claude/.credentials.json"), "zqcredential");
    let session = home.claude(1, "shop", &["one"]);
    let app = App::open(&home);
    let switch = |unkept_agents| {
        app.set_preferences(SetPreferences { unkept_agents: Some(unkept_agents), ..Default::default() }).unwrap()
    };
    assert!(switch(vec![Agent::ClaudeCode]).expiring_agents.contains(&Agent::ClaudeCode));
    app.sync_now();
    assert_eq!(vault(&home).len(), 0);
    fs::rename(&session.path, home.path().join("aside")).unwrap();
    assert_eq!(code(app.put_back(on(&session.target()))), ErrorCode::Unsupported);
    fs::rename(home.path().join("aside"), &session.path).unwrap();

    switch(Vec::new());
    let follower = app.library.follow(|_| {});
    eventually("it is kept", || {
        app.storage_usage(NoParams {}).unwrap().largest.iter().any(|large| large.vault > 0).then_some(())
    });
    drop(follower);
    assert_eq!((vault(&home), home.traces_of("zqcredential").len()), (vec![fs::read(&session.path).unwrap()], 0));
}

#[test]
fn sources_are_listed_added_switched_off_and_removed_and_what_was_read_stays() {
    let (home, other) = (Home::default(), Home::default());
    let own = home.claude(1, "shop", &["own"]);
    other.claude(2, "shop", &["from a backup"]);
    let app = App::synced(&home);
    let claude = || {
        app.list_sources(NoParams {})
            .unwrap()
            .sources
            .into_iter()
            .filter(|source| source.agent == Agent::ClaudeCode)
            .collect::<Vec<_>>()
    };
    let folder = |path: &str, enabled| SourceFolderParams { agent: Agent::ClaudeCode, path: path.into(), enabled };
    assert_eq!((claude()[0].sessions, claude()[0].bytes), (1, fs::metadata(&own.path).unwrap().len()));

    assert_eq!(code(app.add_source(folder(&home.folder("empty"), None))), ErrorCode::InvalidInput);
    app.add_source(folder(other.path().to_str().unwrap(), None)).unwrap();
    app.set_source_enabled(folder(&claude()[0].path, Some(false))).unwrap();
    home.claude(3, "shop", &["unread"]);
    assert_eq!((App::open(&home).sync_now().sessions, claude()[1].added), (2, true));

    app.remove_source(folder(&claude()[1].path, None)).unwrap();
    assert_eq!((claude().len(), app.history(&own.target()).len()), (1, 2));
    app.set_source_enabled(folder(&claude()[0].path, Some(true))).unwrap();
    assert_eq!(app.sync_now().sessions, 3);
}

#[test]
fn the_storage_view_names_the_largest_conversation_and_the_trash() {
    let home = Home::default();
    home.claude(1, "shop", &["small"]);
    let large = home.claude(2, "shop", &["large", &(0..9000).map(|number| format!("{number} ")).collect::<String>()]);
    let app = App::synced(&home);
    app.delete_session(on(&large.target())).unwrap();
    let usage = app.storage_usage(NoParams {}).unwrap();
    let largest = &usage.largest[0];
    assert_eq!((largest.session.title.as_str(), usage.trash), ("large", largest.history + largest.vault));
    assert_eq!((usage.agents[0].sessions, usage.agents[0].vault), (2, usage.vault));
}
