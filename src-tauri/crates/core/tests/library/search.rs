use rand::prelude::*;
use serde_json::json;
use threadkeep_model::api::*;
use threadkeep_model::{ErrorCode, PartKind};
use threadkeep_testbed::Home;

use crate::app::{App, code, on};

/// Runs the checks on the unindexed tail, and again on the index.
fn before_and_after_indexing(home: &Home, check: impl Fn(&App)) {
    let app = App::open(home);
    app.library.refresh().unwrap();
    check(&app);
    app.sync_now();
    check(&app);
}

#[test]
fn every_kind_of_text_is_found() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["plain"]);
    home.claude(2, "shop", &["unrelated 文 and 件 window"]);
    session.prompt("请检查配置文件里的鹦鹉 and Ünïcode ΟΔΟΣ");
    session.reply("Call `parseHTTPWombatConfig` or load_numbat_config, in JavaScript => {}");
    session.call("c1", "Write", json!({ "file_path": "src/quoll/handler.rs", "content": "first\nechidna" }));
    let filler = "some log line\n".repeat(50_000);
    session.result(
        "c1",
        &format!("{filler}error[E0599]: no method `x` {}platypus{}\n{filler}", "a".repeat(120), "b".repeat(9)),
    );
    session.reply("commit 3f9a1c07be52d4e8a6f0c1b2d3e4f5a697887766 and x0123456789abcdef0");
    session.rename("Kookaburra notes");

    before_and_after_indexing(&home, |app| {
        for query in [
            "plain",
            "PLAIN",
            "pla",
            "鹦鹉",
            "鹦",
            "文件",
            "ünïcode",
            "οδος",
            "wombat",
            "WombatConfig",
            "numbat",
            "load_numbat",
            "javascript",
            "script",
            "omba",
            "src/quoll/handler.rs",
            "quoll/hand",
            "echidna",
            "error[E0599]: no method `x`",
            "\"no method\"",
            "platypus",
            "=>",
            "kookaburra",
            "umbat_con",
            "3f9a1c0",
            "3f9a1c07be52d4e8a6",
            "c1b2d3e4f5a697",
            "887766 and",
            "0123456789abcdef0",
            "JavaScript numbat",
        ] {
            assert_eq!(app.found(query), ["Kookaburra notes"], "{query}");
        }
        for query in
            ["", "   ", "absent", "plain absent", "\"method no\"", "quoll.handler", "3f9a1c07be52ffff", "<=>", "鹉鹦"]
        {
            assert_eq!(app.found(query), [""; 0], "{query}");
        }
    });
}

#[test]
fn a_hit_says_where_it_is_and_what_to_highlight() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["run"]);
    session.call("c1", "Bash", json!({}));
    let before = format!("{}🙂 ", "filler ".repeat(60_000));
    let message_id = session.result("c1", &format!("{before}Needle\nafter"));
    let hit = App::synced(&home).find("needle").remove(0);

    let place = hit.place.unwrap();
    assert_eq!(
        (hit.message_id, place.part_kind, place.offset),
        (Some(message_id), PartKind::ToolResult, before.len() as u64)
    );
    assert!(hit.snippet.starts_with('…') && hit.snippet.ends_with("🙂 Needle after"));
    let (units, span) = (hit.snippet.encode_utf16().collect::<Vec<_>>(), hit.highlights[0]);
    assert_eq!(String::from_utf16(&units[span.start as usize..span.end as usize]).unwrap(), "Needle");
}

#[test]
fn exact_matches_come_first_and_fragments_only_when_asked_or_needed() {
    let home = Home::default();
    for (number, prompt) in (1..).zip(["port open", "open the portal", "reopen import"]) {
        home.claude(number, "shop", &[prompt]);
    }
    let app = App::synced(&home);
    assert_eq!(app.found("port open"), ["port open", "open the portal"]);
    assert_eq!(app.found("mport"), ["reopen import"]);
    let asked = SearchParams {
        query: "port open".into(),
        options: SearchOptions { inside_words: Some(true), ..Default::default() },
        ..Default::default()
    };
    assert_eq!(app.search(asked).unwrap().hits.len(), 3);
}

#[test]
fn results_page_through_active_and_archived_sessions_once_each() {
    let home = Home::default();
    let sessions: Vec<_> = (1..=9).map(|number| home.claude(number, "shop", &[&format!("common {number}")])).collect();
    let app = App::synced(&home);
    app.archive_session(on(&sessions[0].target())).unwrap();
    app.delete_session(on(&sessions[1].target())).unwrap();

    let mut params = SearchParams { query: "common".into(), limit: Some(3), ..Default::default() };
    let mut titles = Vec::new();
    loop {
        let page = app.search(params.clone()).unwrap();
        titles.extend(page.hits.into_iter().map(|hit| hit.title.replace("common ", "")));
        params.cursor = page.next;
        if params.cursor.is_none() {
            break;
        }
    }
    titles.sort();
    assert_eq!(titles.concat(), "13456789");
    params.filter.lifecycle = Some(LifecycleFilter::Trashed);
    assert_eq!(app.search(params).unwrap().hits[0].title, "common 2");
}

#[test]
fn only_the_current_title_is_found() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["text"]);
    let app = App::synced(&home);
    app.rename(&session.target(), "Earlier", None).unwrap();
    app.sync_now();
    app.rename(&session.target(), "Later", None).unwrap();
    assert_eq!((app.found("earlier").len(), app.find("later")[0].message_id.clone()), (0, None));
}

#[test]
fn a_search_says_when_the_index_is_too_far_behind() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["earliest"]);
    (0..600).for_each(|_| drop(session.turn("more", "more")));
    let app = App::open(&home);
    app.library.refresh().unwrap();
    assert!(!app.search(SearchParams { query: "earliest".into(), ..Default::default() }).unwrap().complete);
    assert!(app.sync_status(NoParams {}).unwrap().indexing.is_some());
    app.sync_now();
    assert_eq!(app.found("earliest").len(), 1);
}

#[test]
fn any_stretch_of_a_message_finds_it_and_no_query_is_a_syntax_error() {
    let mut random = StdRng::seed_from_u64(5);
    let pieces =
        ["ab", "Cd", "x9", "é", "ß", "漢", "字", " ", " ", "_", "-", ".*", "(", "\\", "/", ":", "🙂", "AND", "[", "~"];
    let text: Vec<char> = (0..400).flat_map(|_| pieces.choose(&mut random).unwrap().chars()).collect();
    let home = Home::default();
    home.claude(1, "shop", &["start"]).reply(&text.iter().collect::<String>());
    let app = App::synced(&home);
    for _ in 0..150 {
        let start = random.random_range(0..text.len() - 30);
        let query: String = text[start..start + random.random_range(1..30)].iter().collect();
        for query in [format!("\"{query}\""), query.clone()].iter().filter(|_| !query.trim().is_empty()) {
            assert_eq!(app.found(query), ["start"], "{query}");
        }
    }
    assert_eq!(app.found("\""), [""; 0]);
    assert_eq!(app.found(&"long".repeat(1000)), [""; 0]);
    assert_eq!(
        code(app.search(SearchParams { query: "x".repeat(5000), ..Default::default() })),
        ErrorCode::InvalidInput
    );
}

#[test]
fn fragments_are_found_through_the_vocabulary_and_a_purge_leaves_no_word_in_it() {
    let home = Home::default();
    let mut wordy = home.claude(1, "shop", &["wordy"]);
    wordy.reply(&(0..210_000).map(|number| format!("w{number:x} ")).collect::<String>());
    let purged = home.claude(2, "shop", &["zqhiddenword.next"]);
    let app = App::synced(&home);
    home.claude(3, "shop", &["laterhiddenword"]);
    app.sync_now();
    assert!(home.traces_of("zqhiddenword").contains(&"file index/vocabulary".to_owned()));
    assert_eq!((app.found("iddenwor").len(), app.found("enword.ne").len()), (2, 1));
    let vocabulary = home.library().join("index/vocabulary");
    let sound = std::fs::read(&vocabulary).unwrap();
    let listed: std::collections::HashSet<_> = sound.split(|&byte| byte == b'\n').collect();
    assert!((0..210_000).all(|number| listed.contains(format!("w{number:x}").as_bytes())));
    std::fs::write(&vocabulary, &sound[..sound.len() / 2]).unwrap();
    assert_eq!(app.found("iddenwor").len(), 2, "a list that was cut short is not believed");
    std::fs::write(&vocabulary, sound).unwrap();
    app.purge(&purged.target());
    assert_eq!((app.found("iddenwor"), home.traces_of("zqhiddenword")), (vec!["laterhiddenword".to_owned()], vec![]));
}

#[test]
fn words_that_are_merely_in_one_message_never_pass_for_neighbours() {
    let (home, mut random) = (Home::default(), StdRng::seed_from_u64(9));
    let filler =
        |random: &mut StdRng| (0..80).map(|_| format!("w{} ", random.random_range(0..999))).collect::<String>();
    // Among so many, the index's filter is all but sure to propose a wrong one, and those would score higher.
    for number in 1..=150 {
        home.claude(number, "shop", &[&format!("left left {} right right", filler(&mut random))]);
    }
    home.claude(200, "shop", &["start"]).reply(&format!("{} left right", filler(&mut random).repeat(3)));
    home.claude(201, "shop", &["joined"]).reply(&format!("{} farLeft_right", filler(&mut random).repeat(6)));
    let app = App::synced(&home);
    assert_eq!(app.found("\"left right\""), ["start"]);
    assert_eq!(app.found("left right")[..2], ["start", "joined"]);
}

#[test]
fn more_uses_and_a_shorter_message_rank_higher() {
    let home = Home::default();
    let prompts = ["otter otter otter otter", "otter one two three", "otter one two three four five six seven eight"];
    for (number, prompt) in [(1, prompts[1]), (2, prompts[0]), (3, prompts[2])] {
        home.claude(number, "shop", &[prompt]);
    }
    assert_eq!(App::synced(&home).found("otter"), prompts);
}

#[test]
fn a_large_session_is_searched_through_the_index_with_the_same_results() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["the quoll hides"]);
    home.claude(2, "shop", &["another quoll"]);
    session.reply(&format!("{} unquollable", " ".repeat(3 << 20)));
    for _ in 0..300 {
        session.turn("nothing", "here");
    }
    session.turn("a last quoll", "here");
    before_and_after_indexing(&home, |app| {
        let within = |query: &str| {
            let params = SearchParams { query: query.into(), target: Some(session.target()), ..Default::default() };
            app.search(params).unwrap().hits.len()
        };
        assert_eq!([within("quoll"), within("\"e quoll h\""), within("another")], [4, 2, 0]);
    });
}

#[test]
fn small_segments_merge_without_losing_words_or_neighbours() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["start"]);
    let app = App::open(&home);
    for round in 0..12 {
        session.turn(&format!("round r{round}x"), "-");
        app.sync_now();
    }
    let segments = threadkeep_testbed::files(&home.library().join("index"));
    assert!(segments.iter().filter(|file| file.extension().is_some_and(|kind| kind == "term")).count() < 12);
    (0..12).for_each(|round| assert_eq!(app.found(&format!("\"round r{round}x\"")), ["start"]));
    app.assert_sound();
}
