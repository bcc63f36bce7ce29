//! What happens to files and folders, in every format of every agent.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rand::prelude::*;
use threadkeep_model::Cause;
use threadkeep_model::api::LifecycleFilter::All;
use threadkeep_model::api::*;
use threadkeep_testbed::formats::Format::{self, *};
use threadkeep_testbed::formats::{all_formats, log_formats};
use threadkeep_testbed::{Home, append, eventually, files};

use crate::app::App;
use crate::damage::{Everyone, records};

const ROOTS: [&str; 5] = [".claude", ".codex", ".reasonix", ".gemini", ".local"];

/// Text that does not compress, to keep an edit away from both ends of its file.
fn padding(bytes: usize) -> String {
    let random = &mut StdRng::seed_from_u64(1);
    (0..bytes).map(|_| random.random_range('a'..='z')).collect()
}

fn set_modified(path: &Path, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

impl Everyone {
    fn save(&self, said: &[&str]) {
        all_formats().for_each(|format| format.save(self.home.path(), &records(format, said)));
    }

    /// Retracted messages aside, and with long ones as `…`.
    #[track_caller]
    fn assert_all_say(&self, expected: &[&str]) {
        self.app.sync_now();
        for format in all_formats() {
            let live = self.shown(format).into_iter().filter(|text| !text.starts_with('~'));
            let live: Vec<_> = live.map(|text| if text.len() > 99 { "…".into() } else { text }).collect();
            assert_eq!(live, expected, "{format:?}");
        }
        self.app.assert_sound();
    }

    fn problems(&self) -> Vec<(String, Cause)> {
        self.app.sync_now();
        let problems = self.app.list_problems(ListProblems::default()).unwrap().problems;
        problems.into_iter().map(|problem| (problem.path, problem.cause)).collect()
    }

    fn beside(&self, format: Format, name: &str) -> std::path::PathBuf {
        let file = format.file(self.home.path());
        match format {
            ReasonixV3 | ReasonixFrames => {
                let folder = file.parent().unwrap().with_file_name(format!("{name}-{format:?}"));
                fs::create_dir(&folder).unwrap();
                fs::copy(file.with_file_name("manifest.json"), folder.join("manifest.json")).unwrap();
                folder.join(file.file_name().unwrap())
            }
            OpenCodeDatabase => file.with_file_name(format!("opencode-{name}.db")),
            _ => file.with_file_name(format!("session-{name}-{format:?}")).with_extension(file.extension().unwrap()),
        }
    }
}

#[test]
fn an_edit_in_the_middle_is_noticed_with_or_without_an_append() {
    let pad = &padding(9000);
    let everyone = Everyone::saying(&[pad, "left", pad]);
    everyone.save(&[pad, "lift", pad]);
    everyone.assert_all_say(&["…", "lift", "…"]);
    everyone.save(&[pad, "loft", pad, "more"]);
    everyone.assert_all_say(&["…", "loft", "…", "more"]);
}

#[cfg(unix)]
#[test]
fn an_edit_that_keeps_the_size_and_the_modification_time_is_noticed() {
    let pad = &padding(9000);
    let everyone = Everyone::saying(&[pad, "left", pad]);
    let paths: Vec<_> = log_formats().map(|format| format.file(everyone.home.path())).collect();
    let times: Vec<_> = paths.iter().map(|path| fs::metadata(path).unwrap().modified().unwrap()).collect();
    everyone.save(&[pad, "lift", pad]);
    paths.iter().zip(times).for_each(|(path, time)| set_modified(path, time));
    everyone.assert_all_say(&["…", "lift", "…"]);
}

#[test]
fn the_middle_of_a_large_file_is_checked_once_it_is_quiet() {
    let (home, pad) = (Home::default(), padding(600_000));
    let mut session = home.claude(1, "shop", &[]);
    session.turn("first", &pad);
    session.turn("old1", &pad);
    let app = App::synced(&home);
    let target = session.target();
    let prompts = || app.history(&target).into_iter().step_by(2).collect::<Vec<_>>();

    fs::write(&session.path, fs::read_to_string(&session.path).unwrap().replace("\"old1\"", "\"new1\"")).unwrap();
    session.prompt("more");
    set_modified(&session.path, SystemTime::now() + Duration::from_secs(25));
    assert_eq!(prompts(), ["first", "old1", "more"], "only what was appended is read at once");

    // From here on nothing asks for the session, and its file's last event comes before it is quiet.
    let _follower = app.library.follow(drop);
    session.reply("watched");
    let finds =
        |query: &str| app.search(SearchParams { query: query.into(), ..Default::default() }).unwrap().hits.pop();
    eventually("the follower runs", || finds("watched"));
    session.prompt("last");
    set_modified(&session.path, SystemTime::now() - Duration::from_secs(27));
    eventually("the edit is found", || finds("new1"));
    assert_eq!(prompts(), ["first", "new1", "more", "last"]);
}

#[test]
fn a_shortened_session_keeps_what_it_lost_as_retracted() {
    let everyone = Everyone::saying(&["one", "two", "three"]);
    everyone.save(&["one"]);
    everyone.app.sync_now();
    all_formats().for_each(|format| assert_eq!(everyone.shown(format), ["one", "~two", "~three"], "{format:?}"));
    everyone.save(&["one", "two", "three"]);
    everyone.assert_all_say(&["one", "two", "three"]);
}

#[test]
fn files_restored_as_new_ones_with_new_times_change_nothing() {
    let everyone = Everyone::saying(&["one", "two"]);
    let state = || {
        let sessions = all_formats().map(|format| everyone.session(format));
        sessions.map(|session| (session.target_key, session.updated_at, session.bytes)).collect::<Vec<_>>()
    };
    let (before, order) = (state(), everyone.app.titles(All));
    for (index, path) in ROOTS.iter().flat_map(|root| files(&everyone.home.path().join(root))).enumerate() {
        let copy = everyone.home.path().join("copy");
        fs::copy(&path, &copy).unwrap();
        set_modified(&copy, SystemTime::now() + Duration::from_secs(3600 * index as u64));
        fs::rename(copy, path).unwrap();
    }
    everyone.assert_all_say(&["one", "two"]);
    assert_eq!((state(), everyone.app.titles(All)), (before, order));
}

#[test]
fn a_session_that_moves_within_its_agents_folders_stays_one() {
    let everyone = Everyone::saying(&["one"]);
    let keys = || all_formats().map(|format| everyone.session(format).target_key).collect::<Vec<_>>();
    let before = keys();
    for (from, to) in [
        (".claude/projects/-app", ".claude/projects/-moved"),
        (".codex/sessions/2026/05/28", ".codex/sessions/2026/05/29"),
        (".reasonix/sessions-v4", ".reasonix/projects/-app/sessions-v4"),
        (".gemini/tmp/app", ".gemini/tmp/moved"),
        (".local/share/opencode/opencode.db", ".local/share/opencode/opencode-beta.db"),
        (".local/share/opencode/storage/session/app", ".local/share/opencode/storage/session/moved"),
    ] {
        let [from, to] = [from, to].map(|name| everyone.home.path().join(name));
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(from, to).unwrap();
    }
    everyone.assert_all_say(&["one"]);
    assert_eq!(keys(), before);
    assert!(all_formats().all(|format| !everyone.session(format).source_missing));
}

#[test]
fn a_source_folder_that_is_briefly_missing_costs_nothing() {
    let everyone = Everyone::saying(&["one"]);
    let at = |name: &str| everyone.home.path().join(name);
    ROOTS.iter().for_each(|root| fs::rename(at(root), at(&root[1..])).unwrap());
    everyone.assert_all_say(&["one"]);
    assert!(all_formats().all(|format| everyone.session(format).source_missing));
    ROOTS.iter().for_each(|root| fs::rename(at(&root[1..]), at(root)).unwrap());
    everyone.save(&["one", "two"]);
    everyone.assert_all_say(&["one", "two"]);
    assert!(all_formats().all(|format| !everyone.session(format).source_missing));
}

#[test]
fn thousands_of_empty_files_are_no_sessions_and_hide_none() {
    let everyone = Everyone::saying(&["one"]);
    for format in all_formats() {
        (0..160).for_each(|number| append(&everyone.beside(format, &number.to_string()), ""));
    }
    everyone.assert_all_say(&["one"]);
    // An empty log has no records yet, but an empty JSON document is broken.
    assert!(
        everyone.problems().iter().all(|(path, cause)| path.contains("Files.json") && *cause == Cause::BrokenRecord)
    );
}

#[cfg(unix)]
#[test]
fn pipes_loops_locked_files_and_links_out_are_reported_and_hide_nothing() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let everyone = Everyone::saying(&["one"]);
    let mut expected = Vec::new();
    for format in all_formats() {
        let [pipe, knot, out, locked] = ["pipe", "loop", "out", "locked"].map(|name| everyone.beside(format, name));
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        symlink(&knot, &knot).unwrap();
        let outside = everyone.home.path().join("outside");
        format.save(&outside, &records(format, &["secret"]));
        symlink(format.file(&outside), &out).unwrap();
        append(&locked, "");
        fs::set_permissions(&locked, fs::Permissions::from_mode(0o000)).unwrap();
        expected.extend([(pipe, Cause::NotAFile), (knot, Cause::ReadFailed), (out, Cause::LinkLeadsOutside)]);
        // The superuser can read it anyway.
        expected.extend(fs::read(&locked).is_err().then_some((locked, Cause::PermissionDenied)));
    }
    everyone.save(&["one", "two"]);
    everyone.assert_all_say(&["one", "two"]);
    let reported = everyone.problems();
    expected.retain(|(path, cause)| !reported.contains(&(path.to_str().unwrap().into(), *cause)));
    assert_eq!((expected, everyone.app.found("secret")), (vec![], vec![]));
}

#[test]
fn projects_that_share_an_encoded_name_stay_apart() {
    let home = Home::default();
    for (number, project) in [(1, "/work/a-b"), (2, "/work/a/b")] {
        home.claude(number, project, &["claude"]);
        let legacy = home.path().join(format!(".reasonix/projects/-work-a-b/sessions/{number}.jsonl"));
        append(&legacy, r#"{"role":"user","content":"reasonix"}"#);
        append(&legacy.with_extension("jsonl.meta"), &serde_json::json!({ "workspace_root": project }).to_string());
    }
    let app = App::synced(&home);
    let sessions = app.list_sessions(ListSessions::default()).unwrap().sessions;
    assert_eq!(sessions.len(), 4);
    for session in sessions {
        let mut titles = app.titles_in(&session.workspace_id);
        titles.sort();
        assert_eq!(titles, ["claude", "reasonix"]);
    }
}

#[cfg(feature = "failpoints")]
#[test]
fn a_panic_over_one_file_costs_that_file() {
    for victim in all_formats() {
        let everyone = Everyone::saying(&["one"]);
        let path = victim.file(everyone.home.path());
        let point = format!("parse {}", path.display());
        fail::cfg(&point, "panic").unwrap();
        everyone.save(&["one", "two"]);
        assert_eq!(everyone.problems(), [(path.to_str().unwrap().into(), Cause::ReaderFault)], "{victim:?}");
        for format in all_formats() {
            let expected = if format == victim { &["one"][..] } else { &["one", "two"] };
            assert_eq!(everyone.shown(format), expected, "{format:?} beside {victim:?}");
        }
        fail::remove(&point);
    }
}
