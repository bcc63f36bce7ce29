use serde_json::json;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::api::*;
use threadkeep_testbed::{Claude, Home, replace};

use crate::app::{App, code, texts};

/// Turn n has the prompt `qn` and the reply `an`.
fn numbered(home: &Home, number: u32, turns: u32) -> (Claude, Vec<String>) {
    let mut session = home.claude(number, "shop", &[]);
    let ids = (1..=turns).map(|turn| session.turn(&format!("q{turn}"), &format!("a{turn}"))).collect();
    (session, ids)
}

#[test]
fn pages_come_newest_first_each_in_reading_order_and_within_bounds() {
    let home = Home::default();
    let (session, _) = numbered(&home, 1, 300);
    let (app, target) = (App::open(&home), session.target());

    let newest = app.page(&target, 3, None).unwrap();
    assert_eq!(texts(&newest.messages), ["a299", "q300", "a300"]);
    let most = app.page(&target, 100_000, newest.next).unwrap();
    assert_eq!((most.messages.len(), texts(&most.messages).pop().unwrap()), (500, "q299".to_owned()));
    let oldest = app.page(&target, 97, most.next).unwrap();
    assert_eq!((texts(&oldest.messages).remove(0), oldest.next), ("q1".to_owned(), None));
    assert_eq!(app.history_page(HistoryPageParams { target, ..Default::default() }).unwrap().messages.len(), 100);
}

#[test]
fn a_page_of_large_messages_stops_near_two_mebibytes() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    (0..200).for_each(|_| drop(session.prompt(&"word ".repeat(4000))));
    let page = App::open(&home).page(&session.target(), 500, None).unwrap();
    assert!(page.next.is_some() && (1 << 20..=2 << 20).contains(&texts(&page.messages).concat().len()));
}

#[test]
fn a_window_opens_at_a_message_or_turn_and_goes_on_in_both_directions() {
    let home = Home::default();
    let (session, turns) = numbered(&home, 1, 5);
    let app = App::open(&home);
    let base = HistoryWindowParams { target: session.target(), limit: Some(4), ..Default::default() };
    let window = |params| app.history_window(params).unwrap();
    let at = |direction| HistoryWindowParams { turn_id: Some(turns[2].clone()), direction, ..base.clone() };

    let around = window(HistoryWindowParams { message_id: Some(turns[2].clone()), ..base.clone() });
    assert_eq!(texts(&around.messages), ["q2", "a2", "q3", "a3"]);
    let older = window(HistoryWindowParams { cursor: around.older, ..base.clone() });
    assert_eq!((texts(&older.messages), older.older), (vec!["q1".to_owned(), "a1".to_owned()], None));
    let newer = window(HistoryWindowParams { cursor: around.newer, ..base.clone() });
    assert_eq!((texts(&newer.messages).concat(), newer.newer), ("q4a4q5a5".to_owned(), None));
    assert_eq!(
        texts(&window(HistoryWindowParams { cursor: newer.older, ..base.clone() }).messages),
        ["q2", "a2", "q3", "a3"]
    );

    assert_eq!(texts(&window(at(Some(Direction::Older))).messages), ["a1", "q2", "a2", "q3"]);
    assert_eq!(texts(&window(at(Some(Direction::Newer))).messages), ["q3", "a3", "q4", "a4"]);
    assert_eq!(
        code(app.history_window(HistoryWindowParams { message_id: Some("x".into()), ..base.clone() })),
        TargetNotFound
    );

    let location = app
        .locate_message(LocateMessage { target: session.target(), message_id: around.messages[3].id.clone() })
        .unwrap();
    assert_eq!((location.index, location.total, location.turn_id.as_ref()), (5, 10, Some(&turns[2])));
}

#[test]
fn injected_context_is_hidden_unless_asked_for() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    session.prompt("<system-reminder>injected</system-reminder>");
    session.prompt("typed");
    let app = App::synced(&home);
    assert_eq!((app.history(&session.target()), app.found("injected").len()), (vec!["typed".to_owned()], 0));
    let params = HistoryPageParams { target: session.target(), include_context: Some(true), ..Default::default() };
    assert_eq!(app.history_page(params).unwrap().messages.len(), 2);
}

#[test]
fn a_cursor_keeps_its_snapshot_through_appends_renames_rewrites_adoption_and_restart() {
    let home = Home::default();
    let (mut session, _) = numbered(&home, 1, 3);
    let (app, target) = (App::open(&home), session.target());
    let cursor = app.page(&target, 2, None).unwrap().next;
    let from_start =
        HistoryWindowParams { target: target.clone(), direction: Some(Direction::Newer), ..Default::default() };
    let forward = app.history_window(HistoryWindowParams { limit: Some(4), ..from_start.clone() }).unwrap().newer;

    session.turn("q4", "a4");
    app.rename(&target, "Renamed", None).unwrap();
    replace(&session.path, &std::fs::read_to_string(&session.path).unwrap().replace("\"a2\"", "\"edited\""));
    app.move_to(&target, &app.workspace("Elsewhere"), None).unwrap();

    let app = App::open(&home);
    assert_eq!(texts(&app.page(&target, 9, cursor).unwrap().messages), ["q1", "a1", "q2", "a2"]);
    assert_eq!(
        texts(&app.history_window(HistoryWindowParams { cursor: forward, ..from_start }).unwrap().messages),
        ["q3", "a3"]
    );
    assert_eq!(app.history(&target)[3], "edited");
}

#[test]
fn cursors_and_capabilities_are_refused_for_another_session_or_when_altered() {
    let home = Home::default();
    let (mut session, _) = numbered(&home, 1, 2);
    session.reply(&"long ".repeat(10_000));
    let (app, target) = (App::open(&home), session.target());
    let copy = crate::app::child(&app.copy(&target, "same blocks").unwrap());
    let mut page = app.page(&target, 1, None).unwrap();
    let (cursor, capability) = (page.next.unwrap(), page.messages[0].parts[0].content.take().unwrap());
    let read = |target: &Target, capability: &str| {
        app.read_content(ReadContent { target: target.clone(), capability: capability.into(), ..Default::default() })
    };

    assert!(read(&target, &capability).is_ok());
    assert_eq!(code(app.page(&copy, 1, Some(cursor.clone()))), StaleCursor);
    assert_eq!(code(read(&copy, &capability)), StaleCursor);
    assert_eq!(code(read(&target, &cursor)), StaleCursor);
    let altered = |token: &str, at: usize| {
        format!("{}{}{}", &token[..at], if &token[at..=at] == "A" { "B" } else { "A" }, &token[at + 1..])
    };
    (0..cursor.len()).for_each(|at| assert_eq!(code(app.page(&target, 1, Some(altered(&cursor, at)))), StaleCursor));
    (0..capability.len()).for_each(|at| assert_eq!(code(read(&target, &altered(&capability, at))), StaleCursor));
}

#[test]
fn long_content_is_read_in_bounded_pieces_that_never_split_a_character() {
    let home = Home::default();
    let output = "é漢🙂a".repeat(150_000);
    let mut session = home.claude(1, "shop", &["run"]);
    session.call("c1", "Bash", json!({ "description": "Print", "command": "cat log" }));
    let message_id = session.result("c1", &output);
    let (app, target) = (App::open(&home), session.target());
    let page = app.page(&target, 2, None).unwrap();
    assert_eq!(page.messages[0].parts[0].summary.as_deref(), Some("cat log"));
    let part = &page.messages[1].parts[0];
    assert!(part.text.len() <= 4096 && output.starts_with(&part.text) && part.bytes == output.len() as u64);

    // Neither read may notice that the source has changed since the page was made.
    replace(&session.path, &std::fs::read_to_string(&session.path).unwrap().replace("漢", "x"));
    let content = |offset, limit| {
        app.read_content(ReadContent {
            target: target.clone(),
            capability: part.content.clone().unwrap(),
            offset,
            limit,
        })
    };
    let field = |offset, limit| {
        let (message_id, snapshot) = (message_id.clone(), Some(page.snapshot.clone()));
        app.read_field(ReadField { target: target.clone(), message_id, part: 0, snapshot, offset, limit })
    };
    let readers: [(&dyn Fn(_, _) -> Result<Content, _>, usize); 2] = [(&content, 1 << 20), (&field, 256 << 10)];
    for (read, most) in readers {
        for limit in [u32::MAX, 100_003] {
            let (mut whole, mut offset) = (String::new(), Some(0));
            while offset.is_some() {
                let piece = read(offset, Some(limit)).unwrap();
                assert!(piece.text.len() <= most.min(limit as usize));
                whole += &piece.text;
                offset = piece.next_offset;
            }
            assert!(whole == output);
        }
        let middle = read(Some(1_000_007), Some(1)).unwrap();
        assert_eq!((middle.offset, middle.text.as_str()), (1_000_005, "🙂"));
    }
}

#[test]
fn search_within_a_session_gives_every_message_newest_first_from_one_snapshot() {
    let home = Home::default();
    let (mut session, _) = numbered(&home, 1, 12);
    let (other, _) = numbered(&home, 2, 12);
    let app = App::open(&home);
    let params =
        SearchParams { query: "Q1".into(), target: Some(session.target()), limit: Some(3), ..Default::default() };
    let snippets = |page: &SearchPage| page.hits.iter().map(|hit| hit.snippet.clone()).collect::<Vec<_>>();

    let first = app.search(params.clone()).unwrap();
    assert_eq!(snippets(&first), ["q12", "q11", "q10"]);
    session.prompt("q1 again");
    let params = SearchParams { cursor: first.next, ..params };
    let second = app.search(params.clone()).unwrap();
    assert_eq!((snippets(&second), second.next), (vec!["q1".to_owned()], None));
    assert_eq!(code(app.search(SearchParams { query: "q2".into(), ..params.clone() })), StaleCursor);
    assert_eq!(code(app.search(SearchParams { target: Some(other.target()), ..params })), StaleCursor);
}
