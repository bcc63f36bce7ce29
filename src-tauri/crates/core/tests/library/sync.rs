use std::fs;

use rand::prelude::*;
use serde_json::json;
use threadkeep_model::api::LifecycleFilter::{Active, All, Archived};
use threadkeep_model::api::*;
use threadkeep_model::{Cause, Usage};
use threadkeep_testbed::{Home, append, replace};

use crate::app::{App, environment, on};

#[test]
fn sessions_are_listed_by_latest_activity_in_the_workspace_of_their_folder() {
    let home = Home::default();
    let old = home.claude(1, "shop", &["old", "second"]);
    home.claude(2, "blog", &["new"]);
    let app = App::open(&home);

    assert_eq!(app.sync_now(), SyncReport { sessions: 2, problems: 0 });
    assert_eq!(app.titles(Active), ["new", "old"]);
    let summary = app.get(&old.target());
    assert_eq!((summary.project.as_deref(), summary.user_messages), (Some("/work/shop"), 2));
    assert_eq!(summary.usage, Usage { input: 20, cached: 0, output: 6 });
    assert_eq!(app.titles_in(&summary.workspace_id), ["old"]);
}

#[test]
fn the_list_pages_without_gaps_or_repeats() {
    let home = Home::default();
    (1..=7).for_each(|number| drop(home.claude(number, "shop", &[&format!("p{number}")])));
    let app = App::synced(&home);
    let (mut titles, mut cursor) = (Vec::new(), None);
    for _ in 0..3 {
        let page = app.list_sessions(ListSessions { limit: Some(3), cursor, ..Default::default() }).unwrap();
        titles.extend(page.sessions.into_iter().map(|session| session.title));
        cursor = page.next;
    }
    assert_eq!(titles, ["p7", "p6", "p5", "p4", "p3", "p2", "p1"]);
    assert_eq!(cursor, None);
}

#[test]
fn an_operation_sees_what_was_appended_since_the_last_sync() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let app = App::synced(&home);
    session.turn("two", "done");
    assert_eq!(app.history(&session.target()), ["one", "About one", "two", "done"]);
}

#[test]
fn rewound_messages_stay_readable_and_searchable_and_can_come_back() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let branch_point = session.leaf.clone();
    session.turn("abandoned", "lost");
    let first_branch = session.leaf.clone();
    let app = App::synced(&home);

    session.leaf = branch_point;
    session.turn("instead", "kept");
    assert_eq!(app.history(&session.target()), ["one", "About one", "~abandoned", "~lost", "instead", "kept"]);
    assert_eq!(app.get(&session.target()).user_messages, 2);
    app.sync_now();
    assert!(app.find("abandoned")[0].place.as_ref().unwrap().retracted);

    session.leaf = first_branch;
    session.prompt("back");
    assert_eq!(app.history(&session.target()), ["one", "About one", "abandoned", "lost", "~instead", "~kept", "back"]);
    app.sync_now();
    app.assert_sound();
}

#[test]
fn a_rewritten_or_shortened_file_yields_upserts_and_retractions() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["alpha", "bravo"]);
    let app = App::synced(&home);
    let text = fs::read_to_string(&session.path).unwrap();

    replace(&session.path, &text.replace("About alpha", "Corrected"));
    app.sync_now();
    assert_eq!(app.history(&session.target()), ["alpha", "Corrected", "bravo", "About bravo"]);
    assert_eq!(app.found("\"About alpha\""), [""; 0]);

    fs::write(&session.path, text.split_inclusive('\n').take(2).collect::<String>()).unwrap();
    assert_eq!(app.history(&session.target()), ["alpha", "About alpha", "~bravo", "~About bravo"]);
    app.sync_now();
    app.assert_sound();
}

#[test]
fn any_sequence_of_rewrites_shows_the_file_in_order_and_loses_nothing() {
    let home = Home::default();
    let session = home.legacy("notes", "start", json!({}));
    let app = App::synced(&home);
    let mut random = StdRng::seed_from_u64(11);
    let (mut lines, mut made): (Vec<u32>, u32) = (Vec::new(), 0);
    for _ in 0..40 {
        for _ in 0..random.random_range(1..15) {
            let at = random.random_range(0..=lines.len().min(3));
            match random.random_range(0..10) {
                0 if lines.len() > 1 => lines.swap(0, at.min(1)),
                1 if lines.len() > at + 1 => drop(lines.remove(at)),
                _ => {
                    made += 1;
                    lines.insert(at, made);
                }
            }
        }
        let line =
            |n: &u32| format!("{}\n", json!({ "id": format!("m{n}"), "role": "user", "content": n.to_string() }));
        replace(&session.path, &lines.iter().map(line).collect::<String>());
        let mut standing = app.history(&session.target());
        assert!(standing.contains(&"~start".to_owned()));
        standing.retain(|text| !text.starts_with('~'));
        assert_eq!(standing, lines.iter().map(u32::to_string).collect::<Vec<_>>());
    }
    app.assert_sound();
}

#[test]
fn a_file_that_is_emptied_broken_or_deleted_takes_nothing_away() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["kept"]);
    let app = App::synced(&home);
    let text = fs::read_to_string(&session.path).unwrap();

    for damage in ["", "{not json}\n"] {
        fs::write(&session.path, damage).unwrap();
        assert_eq!(app.history(&session.target()), ["kept", "About kept"]);
    }
    fs::remove_dir_all(home.path().join(".claude")).unwrap();
    let app = App::synced(&home);
    assert!(app.get(&session.target()).source_missing);
    assert_eq!((app.titles(Active), app.found("kept").len()), (vec!["kept".to_owned()], 1));

    append(&session.path, &text);
    assert!(!app.get(&session.target()).source_missing);
    assert_eq!(app.history(&session.target()), ["kept", "About kept"]);
}

#[test]
fn a_moved_file_is_the_same_session_under_both_paths() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let app = App::synced(&home);
    let (old_path, key) = (session.target(), app.get(&session.target()).target_key);

    let moved = home.path().join(".claude/projects/-elsewhere").join(session.path.file_name().unwrap());
    fs::create_dir_all(moved.parent().unwrap()).unwrap();
    fs::rename(&session.path, &moved).unwrap();
    session.path = moved;
    session.prompt("two");

    let summary = app.get(&old_path);
    assert_eq!((summary.target_key, summary.target, summary.source_missing), (key, session.target(), false));
    assert_eq!((app.sync_now().sessions, summary.user_messages), (1, 2));
}

#[test]
fn an_older_copy_in_a_backup_folder_retracts_nothing_whichever_is_read_first() {
    for backup_first in [false, true] {
        let home = Home::default();
        let mut session = home.claude(1, "shop", &["one"]);
        let older = fs::read_to_string(&session.path).unwrap();
        let backup = home.path().join("backup").join(session.path.strip_prefix(home.path()).unwrap());
        append(&home.library().join("config.toml"), "[[sources]]\nagent = 'claude-code'\npath = 'backup/.claude'\n");
        let app = App::open(&home);
        if backup_first {
            append(&backup, &older);
            fs::remove_file(&session.path).unwrap();
            app.sync_now();
            append(&session.path, &older);
        }
        session.turn("two", "newer");
        app.sync_now();
        fs::create_dir_all(backup.parent().unwrap()).unwrap();
        replace(&backup, &older);

        assert_eq!(app.sync_now().sessions, 1);
        assert_eq!(app.history(&session.target()), ["one", "About one", "two", "newer"]);
        assert_eq!(app.get(&session.target()).target, session.target());
    }
}

#[test]
fn an_unreadable_line_is_counted_with_its_cause_and_hides_nothing() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["before"]);
    append(&session.path, "{\"type\":\"user\",\"secret words\n");
    session.prompt("after");
    let app = App::open(&home);

    assert_eq!(app.sync_now(), SyncReport { sessions: 1, problems: 1 });
    session.reply("later");
    assert_eq!(app.history(&session.target()), ["before", "About before", "after", "later"]);
    let marks: Vec<_> =
        app.page(&session.target(), 9, None).unwrap().messages.iter().map(|message| message.unreadable_after).collect();
    assert_eq!(marks, [false, true, false, false]);
    let problems = app.list_problems(ListProblems::default()).unwrap().problems;
    assert_eq!((problems[0].cause, problems[0].count, &problems[0].lines), (Cause::BrokenRecord, 1, &vec![3]));
    assert_eq!((problems[0].target.clone(), app.get(&session.target()).problems), (Some(session.target()), 1));
}

#[test]
fn an_unreadable_line_of_a_reasonix_session_is_marked_in_its_place_too() {
    let home = Home::default();
    let session = home.legacy("notes", "before", json!({}));
    append(&session.path, "{broken\n");
    session.turn("after");
    let messages = App::open(&home).page(&session.target(), 9, None).unwrap().messages;
    assert_eq!(
        messages.iter().map(|message| message.unreadable_after).collect::<Vec<_>>(),
        [false, true, false, false]
    );
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_source_folder_is_followed_only_once_allowed() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["linked"]);
    let link = session.path.parent().unwrap();
    fs::rename(link, home.path().join("disk")).unwrap();
    std::os::unix::fs::symlink(home.path().join("disk"), link).unwrap();
    let app = App::open(&home);

    assert_eq!(app.sync_now(), SyncReport { sessions: 0, problems: 1 });
    let problem = app.list_problems(ListProblems::default()).unwrap().problems.remove(0);
    assert_eq!(problem.cause, Cause::LinkLeadsOutside);
    assert!(app.allow_linked_folder(AllowLinkedFolder { link: "/etc".into() }).is_err());
    app.allow_linked_folder(AllowLinkedFolder { link: problem.path }).unwrap();
    assert_eq!(App::open(&home).sync_now(), SyncReport { sessions: 1, problems: 0 });
}

#[test]
fn a_subagent_is_no_row_but_is_searched_and_reached_from_its_call() {
    let home = Home::default();
    let mut parent = home.claude(1, "shop", &["delegate"]);
    let subagent = parent.delegate("call1", "count things", "seventeen walruses");
    let app = App::synced(&home);

    assert_eq!(app.titles(All), ["delegate"]);
    let hit = app.find("walruses").remove(0);
    assert_eq!((hit.target, hit.parent), (subagent.target(), Some(app.get(&parent.target()).target_key)));
    let call = app.page(&parent.target(), 2, None).unwrap().messages.remove(0).parts.remove(0);
    assert_eq!(call.subagent.unwrap().target, subagent.target());
    app.delete_session(on(&parent.target())).unwrap();
    assert_eq!(app.found("walruses"), [""; 0]);
}

#[test]
fn a_successor_takes_over_from_its_twin_until_the_twin_has_messages_of_its_own() {
    let home = Home::default();
    let twin = home.legacy("old", "question", json!({ "custom_title": "Named" }));
    let app = App::synced(&home);
    app.archive_session(on(&twin.target())).unwrap();

    let successor = twin.import("0123abcd", "follow-up");
    app.sync_now();
    assert_eq!((app.titles(All), app.titles(Archived).len()), (vec!["Named".to_owned()], 1));
    assert_eq!((app.get(&successor).title, app.get(&successor).user_messages), ("Named".to_owned(), 2));
    assert_eq!(app.get(&twin.target()).user_messages, 1);

    twin.turn("only in the old one");
    assert_eq!(app.sync_now().sessions, 2);
}

#[test]
fn a_summary_line_titles_the_session_that_holds_its_leaf() {
    let home = Home::default();
    let earlier = home.claude(1, "shop", &["earlier"]);
    let later = home.claude(2, "shop", &["later"]);
    later.line(&json!({ "type": "summary", "summary": "Told elsewhere", "leafUuid": earlier.leaf }));
    assert_eq!(App::synced(&home).titles(Active), ["later", "Told elsewhere"]);
}

#[test]
fn an_agents_folder_override_is_honoured() {
    let home = Home::default();
    home.claude(1, "shop", &["moved"]);
    fs::rename(home.path().join(".claude"), home.path().join("profile")).unwrap();
    let app = App::open_in(environment(&home).with("CLAUDE_CONFIG_DIR", home.path().join("profile")));
    assert_eq!(app.sync_now().sessions, 1);
}

#[test]
fn several_open_libraries_reading_one_large_file_store_it_once() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    (0..2500).for_each(|turn| drop(session.turn(&format!("p{turn}"), "r")));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(App::open(&home).get(&session.target()).user_messages, 2500));
        }
    });
    let app = App::synced(&home);
    assert_eq!((app.titles(All).len(), app.get(&session.target()).usage.output), (1, 7500));
    app.assert_sound();
}
