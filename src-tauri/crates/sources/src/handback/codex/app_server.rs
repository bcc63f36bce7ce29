//! A short conversation with `codex app-server`, which calls no model.

use std::path::Path;
use std::time::Duration;

use fail::fail_point;
use serde_json::{Value, json};

use super::ROOT_VARIABLE;
use crate::Environment;
use crate::handback::program::{self, Running};
use crate::handback::{Error, Result};

/// A first start builds Codex's database from all its rollouts.
const TIME_LIMIT: Duration = Duration::from_secs(45);
const TIME_TO_END: Duration = Duration::from_secs(3);

pub fn set_name(root: &Path, thread_id: &str, name: &str, environment: &Environment) -> Result<()> {
    let codex = program::find("codex", environment).ok_or(Error::Absent("The `codex` program is not on the PATH."))?;
    let mut command = program::prepare(&codex, environment);
    command.arg("app-server").env(ROOT_VARIABLE, root);
    let mut server = Running::start(command, TIME_LIMIT)?;
    let client = json!({ "name": "threadkeep", "version": env!("CARGO_PKG_VERSION") });
    call(&mut server, 1, "initialize", json!({ "clientInfo": client }))?;
    server.send(&json!({ "method": "initialized" }))?;
    fail_point!("handback.program.ready");
    call(&mut server, 2, "thread/name/set", json!({ "threadId": thread_id, "name": name }))?;
    fail_point!("handback.program.done");
    // The name is saved, however the server ends.
    drop(server.finish(TIME_TO_END));
    Ok(())
}

fn call(server: &mut Running, id: u64, method: &str, params: Value) -> Result<()> {
    server.send(&json!({ "id": id, "method": method, "params": params }))?;
    loop {
        let answer: Value = serde_json::from_slice(&server.next_line()?).unwrap_or_default();
        if answer["id"] == id && answer["method"].is_null() {
            let error = answer.get("error").map(|error| error["message"].as_str().unwrap_or_default());
            return match error {
                None => Ok(()),
                Some(message) if ["writer", "locked", "busy"].iter().any(|word| message.contains(word)) => {
                    Err(Error::IN_USE)
                }
                Some(_) => Err(Error::Refused("Codex did not accept the name for this conversation.")),
            };
        }
    }
}
