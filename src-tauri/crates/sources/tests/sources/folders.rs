//! What lies among an agent's files.

use std::path::{Path, PathBuf};

use threadkeep_model::Agent;
use threadkeep_sources::{Environment, SOURCES};

use crate::formats::{Format, chat, log_formats};
use crate::support::{Home, source};

#[test]
fn variables_move_the_roots() {
    let home = std::env::temp_dir();
    let root = |agent, variables: &[(&str, &str)]| -> PathBuf {
        let set = |environment: Environment, (name, folder): &(&str, &str)| environment.with(name, home.join(folder));
        source(agent).roots(&variables.iter().fold(Environment::isolated(&home), set)).remove(0)
    };
    assert_eq!(root(Agent::ClaudeCode, &[]), home.join(".claude"));
    assert_eq!(root(Agent::ClaudeCode, &[("CLAUDE_CONFIG_DIR", "a")]), home.join("a"));
    assert_eq!(root(Agent::Codex, &[("CODEX_HOME", "a")]), home.join("a"));
    assert_eq!(root(Agent::Reasonix, &[("REASONIX_HOME", "a")]), home.join("a"));
    assert_eq!(root(Agent::Reasonix, &[("REASONIX_HOME", "a"), ("REASONIX_STATE_HOME", "b")]), home.join("b"));
    assert_eq!(source(Agent::Codex).roots(&Environment::isolated(&home).with("CODEX_HOME", "")), [home.join(".codex")]);
}

#[test]
fn a_missing_root_is_empty_and_no_problem() {
    for agent in SOURCES.iter().map(|source| source.agent()) {
        let discovery = Home::new(agent).discover();
        assert_eq!((discovery.sessions, discovery.problems), (vec![], vec![]));
    }
}

#[test]
fn an_empty_file_is_a_session_without_messages() {
    for format in log_formats() {
        let (home, found) = format.emptied();
        let stored = home.read(&found);
        assert_eq!((stored.messages, stored.problems), (vec![], vec![]), "{format:?}");
    }
}

#[test]
fn a_key_survives_a_move_and_a_copy_shares_it() {
    let bytes = Format::Claude.bytes(&chat(&["Hi"]));
    let home = Format::Claude.home(&bytes);
    std::fs::rename(home.path.join(".claude/projects/-app"), home.path.join(".claude/projects/-moved")).unwrap();
    assert_eq!(home.keys(), ["s"]);
    home.write(".claude/projects/-other/s.jsonl", bytes);
    assert_eq!(home.keys(), ["s", "s"]);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use threadkeep_model::{Cause, Problem};
    use threadkeep_sources::{ReadError, Scope};

    use super::*;
    use crate::support::Stored;

    const FILE_PER_SESSION: [Format; 3] = [Format::Claude, Format::CodexLegacy, Format::ReasonixPlain];

    fn make_pipe(path: &Path) {
        assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    }

    fn refusal(home: &Home, found: &threadkeep_sources::Found) -> Cause {
        match home.read_into(found, &mut Stored::default()) {
            Err(ReadError::Unreadable(problem)) => problem.cause,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn pipes_loops_and_links_out_are_reported_among_good_files() {
        for format in FILE_PER_SESSION {
            let home = format.home(format.bytes(&chat(&["Hi"])));
            let beside = |name: &str| home.path.join(format.path()).with_file_name(name);
            make_pipe(&beside("pipe.jsonl"));
            symlink("loop.jsonl", beside("loop.jsonl")).unwrap();
            symlink(".", beside("here")).unwrap();
            symlink(home.scope().root, beside("up")).unwrap();
            symlink("gone", beside("dangling.jsonl")).unwrap();
            symlink(home.write("outside/x.jsonl", ""), beside("out.jsonl")).unwrap();
            let mut problems = home.discover().problems;
            problems.sort_by(|a, b| a.path.cmp(&b.path));
            let expected = [("loop", Cause::ReadFailed), ("out", Cause::LinkLeadsOutside), ("pipe", Cause::NotAFile)];
            assert_eq!(problems, expected.map(|(name, cause)| Problem::new(beside(&format!("{name}.jsonl")), cause)));
            assert_eq!(home.read_only().said(), ["prompt: Hi"]);
        }
    }

    #[test]
    fn a_file_that_became_something_else_is_refused() {
        for format in log_formats() {
            let bytes = format.bytes(&chat(&["Hi"]));
            let home = format.home(&bytes);
            let (found, path) = (home.only(), home.path.join(format.path()));
            fs::set_permissions(&path, fs::Permissions::from_mode(0o000)).unwrap();
            // The superuser can read it anyway.
            if fs::read(&path).is_err() {
                assert_eq!(refusal(&home, &found), Cause::PermissionDenied);
            }
            fs::remove_file(&path).unwrap();
            make_pipe(&path);
            assert_eq!(refusal(&home, &found), Cause::NotAFile, "{format:?}");
            fs::remove_file(&path).unwrap();
            symlink(home.write("outside", bytes), &path).unwrap();
            assert_eq!(refusal(&home, &found), Cause::LinkLeadsOutside, "{format:?}");
        }
    }

    #[test]
    fn a_source_folder_may_be_a_link_and_others_once_allowed() {
        let home = Home::new(Agent::ClaudeCode);
        home.write("disk/projects/-app/a.jsonl", "");
        home.write("elsewhere/b.jsonl", "");
        home.write(".claude/settings.json", "{}");
        symlink(home.path.join("disk/projects"), home.path.join(".claude/projects")).unwrap();
        let link = home.path.join("disk/projects/-linked");
        symlink(home.path.join("elsewhere"), &link).unwrap();
        assert_eq!(home.keys(), ["a"]);
        assert_eq!(home.discover().problems, [Problem::new(link, Cause::LinkLeadsOutside)]);

        let root = home.scope().root;
        let wider = Scope::new(&root, home.source.folders(&root).into_iter().chain([home.path.join("elsewhere")]));
        let discovery = home.source.discover(&wider, &home.environment);
        assert_eq!(discovery.sessions[1].path, home.path.join("elsewhere/b.jsonl"));
        assert_eq!(discovery.problems, []);
    }
}
