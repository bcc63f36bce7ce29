//! What comes back from the automatic backup alone.

use threadkeep_core::Library;
use threadkeep_core::api::*;
use threadkeep_testbed::{Home, eventually};

use crate::app::{App, environment};
use crate::frozen::{assert_holds, contents, thaw};

/// Backs up, loses the database, and expects all that the API showed before.
#[track_caller]
fn assert_survives(home: &Home, app: App) -> App {
    app.sync_now();
    let (before, overview) = (contents(&app), app.overview(NoParams {}).unwrap());
    app.library.back_up().unwrap();
    drop(app);
    std::fs::write(home.library().join("library.sqlite"), "not a database").unwrap();
    let report = Library::recover(&environment(home)).unwrap();
    assert_eq!((report.up_to_date, report.emptied), (false, 0));
    let app = App::synced(home);
    // Sizes count earlier versions of messages, which no source gives again, and capabilities go stale.
    assert_holds(&contents(&app), &before, &["bytes", "content"], "workspaces");
    assert_eq!(app.overview(NoParams {}).unwrap(), overview);
    app.assert_sound();
    app
}

#[test]
fn chats_imports_forks_copies_retractions_and_the_arrangement_all_come_back() {
    let home = thaw(1);
    let app = assert_survives(&home, App::open(&home));
    assert_eq!((app.found("quokka").len(), app.found("zqpurged").len()), (1, 0));
    app.undo(UndoParams::default()).unwrap();
    assert_eq!(app.titles(LifecycleFilter::Archived), [""; 0]);
}

#[test]
fn text_enters_the_backup_when_its_source_can_no_longer_give_it() {
    let home = Home::default();
    let [deleted, emptied, shortened, mut grown] =
        [1, 2, 3, 4].map(|number| home.claude(number, "shop", &["one", "two"]));
    home.legacy("old", "twin", serde_json::json!({})).import("0123abcd", "more");
    let app = assert_survives(&home, App::open(&home));
    app.library.back_up().unwrap();

    std::fs::remove_file(&deleted.path).unwrap();
    std::fs::write(&emptied.path, "").unwrap();
    let text = std::fs::read_to_string(&shortened.path).unwrap();
    std::fs::write(&shortened.path, text.split_inclusive('\n').take(2).collect::<String>()).unwrap();
    grown.turn("three", "About three");
    let app = assert_survives(&home, app);
    assert_eq!(app.history(&shortened.target()), ["one", "About one", "~two", "~About two"]);

    let path = home.path().join(".claude").to_str().unwrap().to_owned();
    let agent = threadkeep_model::Agent::ClaudeCode;
    app.set_source_enabled(SourceFolderParams { agent, path, enabled: Some(false) }).unwrap();
    assert_eq!(assert_survives(&home, app).history(&grown.target()).len(), 6);
}

#[test]
fn a_follower_backs_up_by_itself() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    let app = App::synced(&home);
    app.library.back_up().unwrap();
    let _follower = app.library.follow(drop);
    app.rename(&session.target(), "zqtitle", None).unwrap();
    assert!(app.library.is_backup_due());
    eventually("it is backed up", || (!app.library.is_backup_due()).then_some(()));
    assert!(home.traces_of("zqtitle").iter().any(|trace| trace.contains("backup")));
}
