use serde_json::json;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::TurnStatus;
use threadkeep_model::api::LifecycleFilter::All;
use threadkeep_model::api::Relation;
use threadkeep_testbed::Home;

use crate::app::{App, child, code};

#[test]
fn a_fork_ends_with_its_turn_and_shows_its_parent() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one", "two"]);
    session.prompt("<bash-input>ls</bash-input>");
    session.turn("three", "later");
    let (app, untouched) = (App::open(&home), home.agent_files());
    let turn = app.turns(&session.target()).remove(1).turn_id;

    let fork = child(&app.fork(&session.target(), &turn, "fork").unwrap());
    assert_eq!(app.history(&fork), ["one", "About one", "two", "About two"]);
    let (summary, source) = (app.get(&fork), app.get(&session.target()));
    let parent = summary.parent.unwrap();
    assert_eq!(
        (parent.relation, parent.target_key, summary.workspace_id),
        (Relation::Fork, source.target_key, source.workspace_id)
    );
    assert_eq!(home.agent_files(), untouched);

    let first = app.turns(&fork).remove(0).turn_id;
    assert_eq!(app.history(&child(&app.fork(&fork, &first, "again").unwrap())), ["one", "About one"]);
    app.sync_now();
    app.assert_sound();
}

#[test]
fn only_a_completed_turn_can_be_forked_and_the_others_say_why() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["completed"]);
    let (reply, branch_point) = (session.leaf.clone().unwrap(), session.leaf.clone());
    let rewound = session.turn("rewound", "gone");
    session.leaf = branch_point;
    session.prompt("interrupted");
    session.prompt("[Request interrupted by user]");
    session.prompt("unanswered");
    session.call("c1", "Bash", json!({}));
    session.reply("Done without its result");
    session.prompt("open");
    let (app, target) = (App::open(&home), session.target());

    let turns = app.turns(&target);
    let statuses: Vec<_> = turns.iter().map(|turn| turn.status).collect();
    assert_eq!(statuses, [TurnStatus::Completed, TurnStatus::Interrupted, TurnStatus::Unanswered, TurnStatus::Open]);
    for turn in &turns[1..] {
        let error = app.fork(&target, &turn.turn_id, "fork").unwrap_err();
        assert_eq!(
            (turn.can_fork, error.session_code, Some(error.message)),
            (false, InvalidBoundary, turn.reason.as_deref())
        );
    }
    for not_a_standing_turn in [rewound.as_str(), &reply, "unknown"] {
        assert_eq!(code(app.fork(&target, not_a_standing_turn, "fork")), InvalidBoundary);
    }
    assert_eq!(app.titles(All).len(), 1);
}

#[test]
fn a_copy_freezes_the_whole_source_with_its_open_turn_and_title() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let app = App::synced(&home);
    app.rename(&session.target(), "Named", None).unwrap();
    session.prompt("still open");

    let copy = child(&app.copy(&session.target(), "copy").unwrap());
    session.reply("after the copy");
    app.rename(&session.target(), "Renamed", None).unwrap();
    assert_eq!(app.history(&copy), ["one", "About one", "still open"]);
    let summary = app.get(&copy);
    assert_eq!(
        (summary.title.as_str(), summary.parent.unwrap().relation, summary.source_path),
        ("Named", Relation::Copy, None)
    );
}

#[test]
fn an_operation_id_returns_the_same_child_and_serves_no_other_source() {
    let home = Home::default();
    let (mut session, other) = (home.claude(1, "shop", &["one"]), home.claude(2, "shop", &["other"]));
    let app = App::synced(&home);
    let turn = app.turns(&session.target()).remove(0).turn_id;
    let (copy, fork) = (app.copy(&session.target(), "c").unwrap(), app.fork(&session.target(), &turn, "f").unwrap());

    session.turn("two", "grown");
    app.move_to(&session.target(), &app.workspace("Adopted"), None).unwrap();
    let app = App::synced(&home);
    assert_eq!(
        (app.copy(&session.target(), "c").unwrap(), app.fork(&session.target(), &turn, "f").unwrap()),
        (copy.clone(), fork)
    );
    assert_eq!(code(app.copy(&other.target(), "c")), InvalidInput);
    assert_eq!(code(app.copy(&session.target(), "f")), InvalidInput);
    assert_eq!(code(app.copy(&session.target(), "")), InvalidInput);
    assert_eq!((app.titles(All).len(), app.history(&child(&copy)).len()), (4, 2));

    app.purge(&child(&copy));
    assert_eq!(code(app.copy(&session.target(), "c")), TargetNotFound);
}
