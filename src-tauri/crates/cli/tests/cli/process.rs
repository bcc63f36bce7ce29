use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use threadkeep_testbed::Home;

pub fn command(home: &Home, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_threadkeep"));
    command.args(arguments).env_clear().env("HOME", home.path()).env("THREADKEEP_HOME", home.library());
    command.current_dir(home.path()).stdin(Stdio::null());
    command
}

pub fn attempt(home: &Home, arguments: &[&str]) -> Output {
    command(home, arguments).output().unwrap()
}

/// Standard output of a command that must succeed.
#[track_caller]
pub fn run(home: &Home, arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = attempt(home, arguments);
    let stdout = String::from_utf8(stdout).unwrap();
    assert!(status.success(), "{arguments:?}: {stdout}{}", String::from_utf8_lossy(&stderr));
    stdout
}

#[track_caller]
pub fn run_json(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&run(home, &[arguments, &["--json"]].concat())).unwrap()
}

/// Standard error of a command that must fail.
#[track_caller]
pub fn refusal(home: &Home, arguments: &[&str]) -> String {
    let output = attempt(home, arguments);
    assert_eq!(output.status.code(), Some(1), "{arguments:?}");
    String::from_utf8(output.stderr).unwrap()
}

pub fn sessions(home: &Home) -> Vec<Value> {
    run_json(home, &["list", "--lifecycle", "all", "--limit", "0"])["sessions"].as_array().unwrap().clone()
}

/// A running `threadkeep rpc`.
pub struct Rpc {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<Value>,
    /// Notifications and replies that arrived while another was awaited.
    passed: Vec<Value>,
    next_id: u64,
}

impl Rpc {
    pub fn start(home: &Home) -> Self {
        Self::spawn(&mut command(home, &["rpc"]))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            // A process that is killed may leave half a line, which then equals no awaited one.
            let parse = |line: String| serde_json::from_str(&line).unwrap_or(Value::String(line));
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(parse(line)))
        });
        Self { input: child.stdin.take(), child, lines, passed: Vec::new(), next_id: 0 }
    }

    pub fn send_line(&mut self, line: &str) {
        self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.send_line(
            &json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params }).to_string(),
        );
        self.next_id
    }

    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.passed.iter().position(&wanted) {
                return self.passed.remove(index);
            }
            self.passed.push(self.lines.recv_timeout(Duration::from_secs(60)).expect("the awaited line never came"));
        }
    }

    #[track_caller]
    pub fn reply_to(&mut self, id: u64) -> Value {
        self.wait_for(|line| line["id"] == id)
    }

    #[track_caller]
    pub fn reply(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.reply_to(id)
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let reply = self.reply(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    /// Kills the process with no warning, and returns the reply to `id` if that had been sent by then.
    pub fn kill(mut self, id: u64) -> Option<Value> {
        self.child.kill().unwrap();
        self.lines.iter().find(|line| line["id"] == id)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Closes standard input, and returns whether the process then ended well.
    pub fn finish(mut self) -> bool {
        self.input = None;
        self.child.wait().unwrap().success()
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The command, in a shell that has first run `setting`.
#[cfg(unix)]
pub fn after_shell(home: &Home, setting: &str, arguments: &[&str]) -> Command {
    let (plain, mut shell) = (command(home, arguments), Command::new("/bin/sh"));
    shell.args(["-c", &format!(r#"{setting}; exec "$@""#), "sh"]).arg(plain.get_program()).args(arguments);
    shell.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(home.path()).stdin(Stdio::null());
    shell
}
