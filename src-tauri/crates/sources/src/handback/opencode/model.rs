//! OpenCode goes on with the model of a session's last prompt, so a new session names the one that the user would get.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::handback::program::Running;
use crate::{Environment, Scope};

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// `opencode` is the program, ready to run in the project. With no choice on record, the name is of no model, and
/// OpenCode's screen falls back on its default.
pub fn preferred(opencode: Command, environment: &Environment) -> Value {
    let chosen = configured(opencode).or_else(|| last_used(environment));
    let (provider, model) = chosen.unwrap_or_else(|| ("threadkeep".to_owned(), "imported".to_owned()));
    json!({ "providerID": provider, "modelID": model })
}

/// Its settings are merged from many files, so it is asked.
fn configured(mut opencode: Command) -> Option<(String, String)> {
    opencode.args(["debug", "config"]);
    let running = Running::start(opencode, TIME_LIMIT).ok()?;
    let output: Vec<u8> = std::iter::from_fn(|| running.next_line().ok()).flatten().collect();
    let config: Value = serde_json::from_slice(&output).ok()?;
    let (provider, model) = config["model"].as_str()?.split_once('/')?;
    Some((provider.to_owned(), model.to_owned()))
}

fn last_used(environment: &Environment) -> Option<(String, String)> {
    let state = environment.folder("XDG_STATE_HOME").unwrap_or_else(|| environment.home().join(".local").join("state"));
    let path = state.join("opencode").join("model.json");
    let recent = &Scope::new(&path, []).read_json::<Value>(&path).ok()??["recent"][0];
    Some((recent["providerID"].as_str()?.to_owned(), recent["modelID"].as_str()?.to_owned()))
}
