use std::fs;

use rusqlite::Connection;
use threadkeep_core::Library;
use threadkeep_model::ErrorCode;
use threadkeep_testbed::{Home, files};

use crate::app::{App, code, environment};

fn database(home: &Home) -> Connection {
    Connection::open(home.library().join("library.sqlite")).unwrap()
}

#[test]
fn sqlite_is_new_enough_to_lack_the_wal_reset_bug() {
    assert!(rusqlite::version_number() >= 3_051_003);
}

#[cfg(unix)]
#[test]
fn the_library_is_private_to_the_user() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::default();
    App::open(&home);
    assert_eq!(fs::metadata(home.library()).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_newer_or_unreadable_database_is_refused_untouched() {
    let home = Home::default();
    drop(App::open(&home));
    database(&home).pragma_update(None, "user_version", 999).unwrap();
    let path = home.library().join("library.sqlite");
    for bytes in [fs::read(&path).unwrap(), vec![7; 20_000]] {
        fs::write(&path, &bytes).unwrap();
        assert_eq!(code(Library::open(environment(&home)).map(drop)), ErrorCode::LibraryUnavailable);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_deleted_or_corrupt_index_is_rebuilt() {
    let home = Home::default();
    home.claude(1, "shop", &["pelican"]);
    drop(App::synced(&home));
    let index = home.library().join("index");

    files(&index).iter().for_each(|file| fs::write(file, "junk").unwrap());
    drop(App::synced(&home));
    assert!(home.traces_of("pelican").contains(&"the index".to_owned()));
    fs::remove_dir_all(&index).unwrap();
    assert_eq!(App::synced(&home).found("pelican"), ["pelican"]);
    assert!(home.traces_of("pelican").contains(&"the index".to_owned()));
}

#[test]
fn a_new_reader_version_rebuilds_the_session_and_stales_its_cursors_but_keeps_the_rest() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one", "lost"]);
    let app = App::synced(&home);
    app.rename(&session.target(), "Mine", None).unwrap();
    let text = fs::read_to_string(&session.path).unwrap();
    fs::write(&session.path, text.split_inclusive('\n').take(2).collect::<String>()).unwrap();
    let cursor = app.page(&session.target(), 1, None).unwrap().next;

    database(&home).execute("UPDATE sources SET reader_version = 0, stamp = 2", []).unwrap();
    assert_eq!(code(app.page(&session.target(), 1, cursor)), ErrorCode::StaleCursor);
    assert_eq!(app.history(&session.target()), ["one", "About one", "~lost", "~About lost"]);
    assert_eq!(app.get(&session.target()).title, "Mine");
}

#[test]
fn check_notices_each_kind_of_damage() {
    let damages = [
        ("UPDATE blocks SET data = x'00'", "reads back"),
        ("DELETE FROM block_owners", "has an owner"),
        ("UPDATE sessions SET title = 'other'", "latest title event"),
        ("UPDATE sessions SET prompts = 9", "prompt count"),
        ("UPDATE events SET ord = 1 WHERE ord NOT NULL", "share a place"),
        ("DELETE FROM events WHERE message_kind = 2", "index holds"),
        ("INSERT INTO journal VALUES ('x', '{}')", "journal"),
    ];
    for (damage, rule) in damages {
        let home = Home::default();
        home.claude(1, "shop", &["one"]);
        let app = App::synced(&home);
        app.assert_sound();
        database(&home).execute(damage, []).unwrap();
        let violations = app.library.check().unwrap();
        assert!(violations.iter().any(|violation| violation.rule.contains(rule)), "{damage}: {violations:?}");
    }
}
