use serde_json::json;
use threadkeep_core::api::*;
use threadkeep_testbed::{Home, append};

use crate::app::{App, on};

fn titles(app: &App, filter: SessionFilter, order: SessionOrder) -> String {
    let (mut params, mut titles) =
        (ListSessions { filter, order: Some(order), limit: Some(1), ..Default::default() }, String::new());
    loop {
        let page = app.list_sessions(params.clone()).unwrap();
        titles.extend(page.sessions.into_iter().map(|session| session.title));
        params.cursor = page.next;
        if params.cursor.is_none() {
            return titles;
        }
    }
}

#[test]
fn lists_sort_by_size_and_title_and_are_counted_by_date() {
    let home = Home::default();
    home.claude(1, "shop", &["b"]).reply(&"long".repeat(99));
    let middle = home.claude(2, "shop", &["C", "more"]);
    home.claude(3, "shop", &["a"]);
    let app = App::synced(&home);
    assert_eq!(
        [SessionOrder::Size, SessionOrder::Title].map(|order| titles(&app, SessionFilter::default(), order)),
        ["bCa", "abC"]
    );
    let boundaries = vec![i64::MAX, app.get(&middle.target()).updated_at];
    assert_eq!(app.count_by_activity(CountByActivity { boundaries, ..Default::default() }).unwrap().counts, [0, 2, 1]);
}

#[test]
fn the_overview_counts_each_response_once_and_each_mark_leads_to_its_sessions() {
    let home = Home::default();
    let mut original = home.claude(1, "shop", &["a"]);
    // Claude Code's own fork repeats the responses under a new file name.
    let fork = original.path.with_file_name("00000009-0000-4000-8000-000000000000.jsonl");
    append(&fork, &std::fs::read_to_string(&original.path).unwrap());
    original.clock += 10 * 86_400;
    original.prompt("days later");
    original.delegate("call", "task", "report");
    home.legacy("notes", "b", json!({}));
    let trashed = home.claude(2, "blog", &["c"]);
    let app = App::synced(&home);
    app.delete_session(on(&trashed.target())).unwrap();

    let overview = app.overview(NoParams {}).unwrap();
    assert_eq!((overview.total.sessions, overview.total.prompts, overview.total.usage.output), (3, 4, 9));
    assert_eq!(
        (overview.agents[0].share.sessions, overview.workspaces[0].name.as_str(), overview.days.len()),
        (2, "shop", 3)
    );
    let count = |filter| titles(&app, filter, SessionOrder::Activity).len() as u32;
    for day in &overview.days {
        assert_eq!(
            count(SessionFilter { after: Some(day.start), before: Some(day.end), ..Default::default() }),
            day.sessions
        );
    }
    let model = &overview.models[0];
    assert_eq!(
        (count(SessionFilter { model: Some(model.model.clone()), ..Default::default() }), model.share.sessions),
        (2, 2)
    );

    app.purge(&Target::by_path(fork.to_str().unwrap()));
    assert_eq!(app.overview(NoParams {}).unwrap().total.usage.output, 9);
}

#[test]
fn a_response_that_is_revised_counts_once_under_its_latest_model() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["a"]);
    let app = App::synced(&home);
    let written = std::fs::read_to_string(&session.path).unwrap();
    let mut reply: serde_json::Value = serde_json::from_str(written.lines().next_back().unwrap()).unwrap();
    reply["parentUuid"] = std::mem::replace(&mut reply["uuid"], "its-second-block".into());
    reply["message"]["model"] = "later-model".into();
    reply["message"]["usage"]["output_tokens"] = 70.into();
    append(&session.path, &format!("{reply}\n"));
    app.sync(NoParams {}).unwrap();

    let models = app.overview(NoParams {}).unwrap().models;
    let outputs: Vec<_> = models.iter().map(|it| (it.model.as_str(), it.share.usage.output)).collect();
    assert_eq!(outputs, [("later-model", 70)]);
    assert_eq!(app.library.check().unwrap(), []);
}

#[test]
fn titles_are_found_by_any_of_their_words_in_any_case() {
    let home = Home::default();
    home.claude(1, "shop", &["Émile's basket"]);
    home.claude(2, "shop", &["A basket for émile"]);
    home.claude(3, "shop", &["Only a basket"]);
    let trashed = home.claude(4, "shop", &["Émile left"]);
    let app = App::synced(&home);
    app.delete_session(on(&trashed.target())).unwrap();
    let found = |query: &str, limit| -> Vec<String> {
        let page = app.search_titles(SearchTitles { query: query.into(), limit }).unwrap();
        page.sessions.into_iter().map(|session| session.title).collect()
    };
    assert_eq!(found("ÉMILE", None), ["Émile's basket", "A basket for émile"]);
    assert_eq!(found("mile  bask", None), ["A basket for émile", "Émile's basket"]);
    assert_eq!(found("", Some(1)), ["Only a basket"]);
}
