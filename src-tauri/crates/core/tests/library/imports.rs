use serde_json::json;
use threadkeep_core::api::LifecycleFilter::All;
use threadkeep_core::api::*;
use threadkeep_model::{Error, ErrorCode};
use threadkeep_testbed::Home;

use crate::app::{App, code, on};

/// A Claude.ai export of one conversation, in which the user and the model take turns.
fn import(app: &App, home: &Home, name: &str, texts: &[&str]) -> Result<ImportReport, Error> {
    let time = |minute: usize| format!("2025-01-01T10:{minute:02}:00Z");
    let message = |(index, text): (usize, &&str)| json!({ "uuid": format!("m{index}"), "sender": (["human", "assistant"][index % 2]), "text": text, "created_at": time(index) });
    let messages: Vec<_> = texts.iter().enumerate().map(message).collect();
    let conversation = json!({ "uuid": "c1", "name": name, "created_at": time(0), "updated_at": time(texts.len()), "chat_messages": messages });
    let path = home.path().join("conversations.json");
    std::fs::write(&path, json!([conversation]).to_string()).unwrap();
    app.import(ImportParams { path: path.to_str().unwrap().into(), ..Default::default() })
}

#[test]
fn a_later_export_updates_and_an_earlier_one_takes_nothing_away() {
    let home = Home::default();
    let app = App::open(&home);
    let first = import(&app, &home, "First name", &["q1", "a1"]).unwrap();
    let target = first.first.unwrap();
    app.archive_session(on(&target)).unwrap();

    let later = import(&app, &home, "Later name", &["q1", "a1", "q2", "heron"]).unwrap();
    assert_eq!(((first.sessions, first.added), (later.sessions, later.added)), ((1, 1), (1, 0)));
    import(&app, &home, "First name", &["q1", "a1"]).unwrap();
    assert_eq!(
        (app.titles(LifecycleFilter::Archived), app.history(&target).concat()),
        (vec!["Later name".to_owned()], "q1a1q2heron".to_owned())
    );
    assert_eq!((app.found("heron").len(), app.get(&target).can_chat), (1, false));
    app.assert_sound();
}

#[test]
fn a_purged_import_does_not_return_with_the_next_export_but_its_later_messages_do() {
    let home = Home::default();
    let app = App::open(&home);
    app.purge(&import(&app, &home, "zqname", &["zqprompt", "a1"]).unwrap().first.unwrap());
    assert_eq!(import(&app, &home, "zqname", &["zqprompt", "a1"]).unwrap().sessions, 0);
    import(&app, &home, "zqname", &["zqprompt", "a1", "later"]).unwrap();
    assert_eq!(
        (app.titles(All), home.traces_of("zqprompt").len(), home.traces_of("zqname").len()),
        (vec!["later".to_owned()], 0, 0)
    );
}

#[test]
fn what_is_no_export_is_refused_with_its_cause() {
    let home = Home::default();
    let app = App::open(&home);
    std::fs::write(home.path().join("notes.txt"), "just notes").unwrap();
    let import = |name: &str| {
        app.import(ImportParams { path: home.path().join(name).to_str().unwrap().into(), ..Default::default() })
    };
    assert!(import("absent.zip").unwrap_err().message.contains("no such file"));
    assert_eq!(code(import("notes.txt")), ErrorCode::InvalidInput);
}

#[test]
fn a_conversation_that_a_long_export_holds_twice_is_stored_once_with_all_its_messages() {
    let home = Home::default();
    let conversation = |number: usize, texts: &[&str]| {
        let message = |text: &&str| json!({ "uuid": text, "sender": "human", "text": text });
        json!({ "uuid": format!("c{number}"), "chat_messages": texts.iter().map(message).collect::<Vec<_>>() })
    };
    // Enough for several transactions, so that twins meet in the same one, in the next, and in a later one.
    let twins = [299, 200, 0].map(|number| conversation(number, &["one", "heron"]));
    let all: Vec<_> = (0..300).map(|number| conversation(number, &["one"])).chain(twins).collect();
    let path = home.path().join("conversations.json");
    std::fs::write(&path, json!(all).to_string()).unwrap();

    let app = App::open(&home);
    let report = app.import(ImportParams { path: path.to_str().unwrap().into(), ..Default::default() }).unwrap();
    assert_eq!((report.added, app.sync_now().sessions, app.found("heron").len()), (300, 300, 3));
    app.assert_sound();
}
