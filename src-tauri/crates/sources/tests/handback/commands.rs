use std::fs;
use std::path::Path;
use std::process::Command;

use threadkeep_model::Agent;
use threadkeep_sources::handback::{Error, Result, ResumeCommand, Shell};
use threadkeep_sources::{Environment, Found};

use crate::agents::{HandingBack, home, install};
use crate::support::Home;

const HOSTILE: &[&str] = &[
    "plain",
    "a \"b\"  c",
    "it's \"so\" \\' \\",
    "$(touch pwned) `touch pwned` ${HOME} (touch pwned)",
    "'; touch pwned; '",
    "‘’; touch pwned; ‚‛ “x”",
    "* ? [a-z] {a,b} ~ ! # & | < > %PATH% ^",
    "line\ntouch pwned\n",
    "\u{1b}[201~\u{3}\t\r\u{202e}abc",
    "-数据 🧵",
];
const RECORD: &str = r#"printf '%s\0' "$(pwd -P; echo .)" "$ROOT" "$@" > "$HOME/draft"; mv "$HOME/draft" "$HOME/ran""#;

fn hostile_command(home: &Home, name: &str) -> (ResumeCommand, String) {
    let folder = home.path.join(name);
    fs::create_dir_all(&folder).unwrap();
    let path = folder.to_str().unwrap().to_owned();
    let record = format!("{path}\n.\0{path}\0--file\0{path}\0");
    let (args, variables) = (vec!["--file".to_owned(), path.clone()], vec![("ROOT", path)]);
    (ResumeCommand { program: "agent", args, folder, variables }, record)
}

/// `sh` and `bash` must exist; the others are tried where they do.
#[test]
fn hostile_names_stay_text_in_real_shells() {
    let home = home(Agent::ClaudeCode);
    install(&home, "agent", RECORD);
    let optional = ["zsh", "fish", "pwsh"].into_iter().filter_map(|name| which::which(name).ok());
    for program in ["sh", "bash"].map(|name| which::which(name).unwrap()).into_iter().chain(optional) {
        let shell = Shell::of(&home.environment.clone().with("SHELL", &program));
        let run = |command: &ResumeCommand| {
            let line = command.render(shell).unwrap();
            assert!(!line.contains(|character: char| character.is_control() && character != '\n'));
            let mut run = Command::new(&program);
            run.env_clear().envs(home.environment.variables()).env("HOME", &home.path).env("LANG", "C.UTF-8");
            run.current_dir(home.app()).args(["-c", &line]).output().unwrap();
            let ran = fs::read_to_string(home.path.join("ran")).ok();
            drop(fs::remove_file(home.path.join("ran")));
            ran
        };
        for name in HOSTILE {
            let (command, record) = hostile_command(&home, name);
            if shell == Shell::PowerShell && name.contains('\\') {
                assert!(command.render(shell).is_err());
                continue;
            }
            assert_eq!(run(&command), Some(record), "{program:?}");
            assert_eq!(fs::read_dir(&command.folder).unwrap().count(), 0);
        }
        let (command, _) = hostile_command(&home, "gone");
        fs::remove_dir(&command.folder).unwrap();
        assert_eq!(run(&command), None, "{program:?}");
        assert_eq!(fs::read_dir(home.app()).unwrap().count(), 0);
    }
}

#[test]
fn windows_shells_get_their_own_quoting() {
    let command = |folder: &str| ResumeCommand {
        program: "codex",
        args: vec!["resume".into(), "a-1".into()],
        folder: folder.into(),
        variables: vec![("CODEX_HOME", r"D:\a&b".into())],
    };
    let odd = command(r"C:\it's %TEMP% & $x");
    let cmd = r#"pushd "C:\it's "^%"TEMP"^%" & $x" && set "CODEX_HOME=D:\a&b" && codex resume a-1"#;
    assert_eq!(odd.render(Shell::Cmd).unwrap(), cmd);
    let powershell =
        r"Set-Location -LiteralPath 'C:\it''s %TEMP% & $x'; if ($?) { $env:CODEX_HOME = 'D:\a&b'; codex resume a-1 }";
    assert_eq!(odd.render(Shell::PowerShell).unwrap(), powershell);
    assert!(command("a\" & calc").render(Shell::Cmd).is_err() && command("a\ncalc").render(Shell::Cmd).is_err());
}

fn resume(home: &Home, found: &Found, folder: &Path) -> Result<ResumeCommand> {
    home.agent().resume_command(&home.scope(), found, folder, &home.environment)
}

#[test]
fn each_agent_has_its_command_and_learns_of_an_unusual_root() {
    let agents = [
        (Agent::ClaudeCode, "claude --resume", "CLAUDE_CONFIG_DIR"),
        (Agent::Codex, "codex -C . resume", "CODEX_HOME"),
        (Agent::GeminiCli, "gemini --resume", "GEMINI_CLI_HOME"),
        (Agent::OpenCode, "opencode -s", "XDG_DATA_HOME"),
        (Agent::Reasonix, "reasonix --resume", "REASONIX_STATE_HOME"),
    ];
    for (agent, words, variable) in agents {
        let mut home = home(agent);
        let found = home.session();
        let line = resume(&home, &found, &home.app()).unwrap().render(Shell::Posix).unwrap();
        assert_eq!(line, format!("cd {} && {words} {}", home.app().display(), found.key));
        assert!(resume(&home, &found, &home.path.join("gone")).unwrap_err().message().contains("missing"));

        let profile = home.path.join("work");
        home.environment = home.environment.clone().with(variable, &profile);
        let command = resume(&home, &home.session(), &home.app()).unwrap();
        assert_eq!(command.variables, [(variable, profile.to_str().unwrap().to_owned())]);
    }
}

#[test]
fn a_new_folder_is_carried_or_explained() {
    let moved = |agent| {
        let home = home(agent);
        let (found, new) = (home.session(), home.path.join("new"));
        fs::rename(home.app(), &new).unwrap();
        let command = resume(&home, &found, &new).inspect(|command| assert_eq!(command.folder, new));
        command.map(|command| (command.args, found))
    };
    assert!(moved(Agent::ClaudeCode).is_ok() && moved(Agent::Codex).is_ok());
    let (args, found) = moved(Agent::GeminiCli).unwrap();
    assert_eq!(args, ["--session-file", found.path.to_str().unwrap()]);
    for agent in [Agent::OpenCode, Agent::Reasonix] {
        assert!(moved(agent).unwrap_err().message().contains("Continue in"));
        let home = home(agent);
        assert_eq!(resume(&home, &home.session(), &home.path).unwrap().folder, home.app());
    }
}

#[test]
fn a_file_name_cannot_become_an_option() {
    let home = home(Agent::ClaudeCode);
    home.write(".claude/projects/p/--dangerously-skip-permissions.jsonl", "");
    assert!(matches!(resume(&home, &home.only(), &home.app()), Err(Error::Refused(_))));
}

#[test]
fn the_chosen_terminal_runs_the_command() {
    let home = home(Agent::ClaudeCode);
    install(&home, "agent", RECORD);
    install(&home, "my-terminal", r#"[ "$1 $2" = "--tab -e" ] && shift 2 && exec "$@""#);
    let (command, record) = hostile_command(&home, HOSTILE[3]);
    command.open_in_terminal(&home.environment.clone().with("TERMINAL", "my-terminal --tab")).unwrap();
    let ran = (0..6000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        fs::read_to_string(home.path.join("ran")).ok()
    });
    assert_eq!(ran, Some(record));
}

#[test]
#[cfg(target_os = "linux")]
fn a_usual_terminal_is_found_and_none_is_a_clear_error() {
    let home = home(Agent::ClaudeCode);
    let environment = Environment::isolated(&home.path).with("PATH", home.path.join("bin"));
    let (command, _) = hostile_command(&home, "plain");
    assert!(command.open_in_terminal(&environment).unwrap_err().message().contains("Set TERMINAL"));
    install(&home, "gnome-terminal", r#"[ "$1" = -- ]"#);
    command.open_in_terminal(&environment).unwrap();
}
