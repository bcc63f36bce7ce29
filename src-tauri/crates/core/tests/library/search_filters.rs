use serde_json::json;
use threadkeep_core::api::*;
use threadkeep_testbed::Home;

use crate::app::App;

/// Each mentions `kiwi` somewhere else. Their first prompts are `a` to `d`, and `d` is from 2024.
fn library(home: &Home) -> App {
    home.claude(1, "shop", &["a"]).prompt("kiwi and mango");
    home.claude(2, "blog", &["b"]).reply("kiwi; run gcc -static main.c");
    let mut tools = home.claude(3, "blog", &["c"]);
    tools.call("c1", "Write", json!({ "file_path": "/work/blog/src/cart.py", "content": "import notes.py" }));
    tools.result("c1", "kiwi E0599");
    home.legacy("notes", "d", json!({})).turn("kiwi, and src/cart.py");
    App::synced(home)
}

fn found(app: &App, params: SearchParams) -> String {
    let (mut titles, mut params) =
        (Vec::new(), SearchParams { limit: Some(1), order: params.order.or(Some(SearchOrder::Date)), ..params });
    loop {
        let page = app.search(params.clone()).unwrap();
        titles.extend(page.hits.into_iter().map(|hit| hit.title));
        params.cursor = page.next;
        if params.cursor.is_none() {
            return titles.concat();
        }
    }
}

#[test]
fn typed_filters_and_exclusions_narrow_a_search_and_anything_else_is_text() {
    let home = Home::default();
    let app = library(&home);
    for (query, expected) in [
        ("kiwi", "dcba"),
        ("kiwi -mango", "dcb"),
        ("kiwi -\"and mango\" -gcc", "dc"),
        ("kiwi agent:reasonix", "d"),
        ("Agent:claude kiwi in:BLOG", "cb"),
        ("kiwi role:user", "da"),
        ("kiwi role:tool", "c"),
        ("kiwi output:no", "dba"),
        ("kiwi after:2024-01-01", "d"),
        ("kiwi before:2024-01-01", "cba"),
        ("file:src/cart.py", "c"),
        ("kiwi file:cart.py", "c"),
        ("file:notes.py", ""),
        ("in:blog", "cb"),
        ("gcc -static", "b"),
        ("-static", "b"),
        ("kiwi agent:unknown", ""),
        ("kiwi after:someday", ""),
    ] {
        assert_eq!(found(&app, SearchParams { query: query.into(), ..Default::default() }), expected, "{query}");
    }
}

#[test]
fn the_controls_do_what_the_syntax_does_also_for_a_bulk_action() {
    let home = Home::default();
    let app = library(&home);
    let options = SearchOptions { role: Some(SearchRole::User), ..Default::default() };
    assert_eq!(
        found(&app, SearchParams { query: "kiwi".into(), options: options.clone(), ..Default::default() }),
        "da"
    );
    let selection = Selection {
        filter: Some(SessionFilter::default()),
        query: Some("kiwi -mango".into()),
        options,
        ..Default::default()
    };
    app.bulk(BulkParams { selection, ..Default::default() }).unwrap();
    assert_eq!(app.titles(LifecycleFilter::Archived), ["d"]);
}

#[test]
fn a_regular_expression_scans_everything_and_an_invalid_one_is_text() {
    let home = Home::default();
    let app = library(&home);
    let pattern = |query: &str| SearchParams {
        query: query.into(),
        options: SearchOptions { regex: Some(true), ..Default::default() },
        ..Default::default()
    };
    assert_eq!([r"e\d{4}$", "kiwi[;,]", "x*"].map(|query| found(&app, pattern(query))), ["c", "db", ""]);
    assert_eq!(app.search(pattern(r"e\d+")).unwrap().hits[0].place.as_ref().unwrap().text, "E0599");
    let invalid = app.search(pattern("*kiwi(")).unwrap();
    assert!(invalid.invalid_regex && invalid.hits.is_empty());
}

#[test]
fn find_counts_every_occurrence_in_a_session_and_says_where_each_is() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["say \"hi\" twice", "nothing"]);
    session.call("c1", "Bash", json!({}));
    session.result("c1", &format!("\"hi\"{}\"HI\"", "filler ".repeat(9000)));
    let app = App::open(&home);
    let find = |tool_output| {
        app.find_in_session(FindInSession { target: session.target(), text: "\"hi\"".into(), tool_output }).unwrap()
    };
    let finds = find(None);
    let places: Vec<_> = finds.matches.iter().map(|found| (found.index, found.place.offset)).collect();
    assert_eq!((finds.total, finds.messages, places), (4, 6, vec![(0, 4), (1, 10), (5, 0), (5, 63_004)]));
    assert_eq!(find(Some(false)).total, 2);
}
