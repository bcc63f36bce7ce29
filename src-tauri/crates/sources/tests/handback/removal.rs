use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;
use threadkeep_model::Agent;
use threadkeep_sources::handback::{Error, files};

use crate::agents::{HandingBack, conversation, hold_lock, home, install};
use crate::keeping::claude_with_side_files;
use crate::support::{lines, snapshot};

#[test]
fn removal_takes_one_session_and_leaves_every_other_byte() {
    for agent in [Agent::ClaudeCode, Agent::Codex, Agent::GeminiCli, Agent::Reasonix] {
        let home = home(agent);
        let other = home.hand_over(&conversation(), "other").unwrap().found;
        let before: Vec<_> = snapshot(&home.path).into_keys().collect();
        let found = home.session();
        home.removable(&found).unwrap().iter().for_each(|path| files::remove(&home.scope(), path).unwrap());
        assert_eq!(snapshot(&home.path).into_keys().collect::<Vec<_>>(), before);
        assert!(!found.path.exists());
        assert_eq!(home.only(), other);
    }
}

#[test]
fn claude_code_keeps_a_session_only_while_its_process_lives() {
    let (home, found, files) = claude_with_side_files();
    let mut claude = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let note = json!({"pid": claude.id(), "sessionId": found.key});
    home.write(&format!(".claude/sessions/{}.json", claude.id()), note.to_string());
    assert!(matches!(home.removable(&found), Err(Error::Busy(_))));
    assert!(matches!(home.agent().relink_plan(&home.scope(), &found, &home.path), Err(Error::Busy(_))));
    home.title(&found, "A running session takes a title").unwrap();
    claude.wait().unwrap();
    assert_eq!(home.removable(&found).unwrap(), files);
}

#[test]
fn codex_keeps_an_open_thread_and_the_base_of_a_fork() {
    let home = home(Agent::Codex);
    let found = home.session();
    let lock = hold_lock(&home.write(&format!(".codex/thread-writer-locks/{}.lock", found.key), ""));
    assert!(matches!(home.removable(&found), Err(Error::Busy(_))));
    lock.unlock().unwrap();
    assert_eq!(home.removable(&found).unwrap(), found.files);

    let id = "22222222-2222-4222-8222-222222222222";
    let base = json!({"thread_id": found.key, "end_ordinal_exclusive": 3, "end_byte_offset": 900});
    let meta = json!({"type": "session_meta", "ordinal": 3, "payload": {"id": id, "history_base": base}});
    let fork = home.write(&format!(".codex/archived_sessions/rollout-2027-01-01T00-00-00-{id}.jsonl"), lines(&[meta]));
    assert!(home.removable(&found).unwrap_err().message().contains("fork"));
    assert_eq!(home.removable(&home.find(id)).unwrap(), [fork]);
    assert_eq!(home.agent().support_files(&home.scope(), &home.find(id)), found.files);
}

#[test]
fn gemini_keeps_its_sessions_while_it_runs_in_their_project() {
    let home = home(Agent::GeminiCli);
    let found = home.session();
    install(&home, "gemini", "echo ready; read -r line");
    let mut gemini = Command::new(home.path.join("bin/gemini"));
    let mut gemini = gemini.current_dir(home.app()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(gemini.stdout.as_mut().unwrap(), &mut [0; 6]).unwrap();
    assert!(matches!(home.removable(&found), Err(Error::Busy(_))));
    gemini.wait().unwrap();
    assert_eq!(home.removable(&found).unwrap(), found.files);
}

#[test]
fn opencodes_database_stays_but_its_older_files_can_go() {
    let home = home(Agent::OpenCode);
    assert!(matches!(home.removable(&home.session()), Err(Error::Refused(_))));
    let write = |name: &str| home.write(&format!(".local/share/opencode/storage/{name}.json"), "{}");
    let own = ["session/p/ses_a", "message/ses_a/msg_a", "part/msg_a/prt_a"].map(write);
    ["project/p", "message/ses_b/msg_b", "part/msg_b/prt_b"].into_iter().for_each(|name| drop(write(name)));
    assert_eq!(home.removable(&home.find("ses_a")).unwrap(), own);
}

#[test]
fn reasonix_keeps_open_sessions_and_logs_with_several_heads() {
    let home = home(Agent::Reasonix);
    let canonical = home.session();
    let lock = hold_lock(&canonical.path.join("writer.lock"));
    assert!(matches!(home.removable(&canonical), Err(Error::Busy(_))));
    drop(lock);

    let write = |name: &str, text: &str| home.write(&format!(".reasonix/sessions/{name}"), text);
    let message =
        json!({"schema_version": 2, "type": "message", "id": "m", "msgs": [{"role": "user", "content": "Hi"}]});
    let own = [write("a.events.jsonl", &lines(&[message])), write("a.jsonl", ""), write("a.ckpt/1.json", "{}")];
    write("a.b.jsonl", "");
    write(".titles.json", "{}");
    let lease = hold_lock(&write("a.jsonl.lease.lock", ""));
    assert!(matches!(home.removable(&home.find("legacy//a")), Err(Error::Busy(_))));
    lease.unlock().unwrap();
    assert_eq!(home.removable(&home.find("legacy//a")).unwrap(), own);

    let fork = json!({"schema_version": 2, "type": "fork", "new_head": "side", "from": "m"});
    fs::write(&own[0], fs::read_to_string(&own[0]).unwrap() + &lines(&[fork])).unwrap();
    for key in ["legacy//a", "legacy//a#side"] {
        assert!(home.removable(&home.find(key)).unwrap_err().message().contains("other conversations"));
    }
}
