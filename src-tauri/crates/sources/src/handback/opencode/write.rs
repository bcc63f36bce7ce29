//! A session in the shape that `opencode import` takes. Importing it again adds only the rows that are missing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fail::fail_point;
use serde_json::{Value, json};

use super::{model, pointed_at};
use crate::handback::continuation::{Call, Draft, Ids, Step, Turn, Writer, json_lines};
use crate::handback::program::{self, Running};
use crate::handback::{Error, Result, ResumeCommand, files};
use crate::opencode::OpenCode;
use crate::opencode::discover::databases;
use crate::{Environment, Scope};

const TIME_LIMIT: Duration = Duration::from_secs(90);

impl Writer for OpenCode {
    fn session_id(&self, ids: Ids) -> String {
        format!("ses_{}", &ids.hex("session")[..26])
    }

    /// Rows are imported one by one, and the file stays until all of them are in.
    fn is_unfinished(&self, scope: &Scope, draft: &Draft) -> bool {
        files::exists(&import_path(scope, draft))
    }

    fn write(&self, scope: &Scope, draft: &Draft, environment: &Environment) -> Result<()> {
        let absent = Error::Absent("The `opencode` program is not on the PATH.");
        let program = program::find("opencode", environment).ok_or(absent)?;
        let database = databases(&scope.root, environment).swap_remove(0);
        let place =
            pointed_at(ResumeCommand::new("opencode", &[], Path::new(draft.folder))?, scope, &database, environment)?;
        let opencode = || {
            let mut command = program::prepare(&program, environment);
            // `--pure` keeps plugins from running.
            command.arg("--pure").current_dir(&place.folder).envs(place.variables.clone());
            command
        };
        let path = import_path(scope, draft);
        let session = session(draft, model::preferred(opencode(), environment));
        files::create(scope, &path, &mut json_lines(&[session]))?;
        let mut import = opencode();
        import.arg("import").arg(&path);
        fail_point!("handback.program.ready");
        let outcome = Running::start(import, TIME_LIMIT).and_then(|running| running.finish(TIME_LIMIT));
        fail_point!("handback.program.done");
        if outcome.is_ok() || self.find(scope, &draft.id, environment).is_none() {
            files::remove(scope, &path)?;
        }
        outcome
    }
}

fn import_path(scope: &Scope, draft: &Draft) -> PathBuf {
    scope.root.join(format!(".threadkeep-{}.json", draft.id))
}

fn session(draft: &Draft, model: Value) -> Value {
    let created = draft.tick().as_millisecond();
    let mut messages = Messages { draft, model, all: Vec::new(), count: 0 };
    for turn in &draft.turns {
        let prompt_id = messages.prompt(turn);
        turn.steps.iter().for_each(|step| messages.reply(&prompt_id, step));
    }
    let info = json!({
        "id": draft.id,
        "slug": "continued",
        // The import puts in the real project.
        "projectID": "global",
        "directory": draft.folder,
        "title": draft.title,
        "version": "0",
        "time": { "created": created, "updated": draft.tick().as_millisecond() },
    });
    json!({ "info": info, "messages": messages.all })
}

struct Messages<'a> {
    draft: &'a Draft<'a>,
    model: Value,
    all: Vec<Value>,
    count: usize,
}

impl Messages<'_> {
    fn prompt(&mut self, turn: &Turn) -> String {
        let images = turn.images.iter().map(|it| json!({ "type": "file", "mime": it.media_type, "url": it.url() }));
        let time = json!({ "created": self.draft.tick().as_millisecond() });
        self.push(json!({ "role": "user", "time": time, "model": self.model }), text(&turn.prompt).chain(images))
    }

    fn reply(&mut self, prompt_id: &str, step: &Step) {
        let (at, folder) = (self.draft.tick().as_millisecond(), self.draft.folder);
        let info = json!({
            "role": "assistant",
            "parentID": prompt_id,
            "time": { "created": at, "completed": at },
            "mode": "build",
            "providerID": self.model["providerID"],
            "modelID": self.model["modelID"],
            "path": { "cwd": folder, "root": folder },
            "cost": 0,
            "tokens": { "input": 0, "output": 0, "reasoning": 0, "cache": { "read": 0, "write": 0 } },
            "finish": if step.calls.is_empty() { "stop" } else { "tool-calls" },
        });
        self.push(info, text(&step.text).chain(step.calls.iter().map(|call| tool(call, at))));
    }

    fn push(&mut self, mut info: Value, parts: impl Iterator<Item = Value>) -> String {
        let (id, session) = (self.next_id("msg"), self.draft.id.as_str());
        (info["id"], info["sessionID"], info["agent"]) = (id.as_str().into(), session.into(), "build".into());
        let owned = |mut part: Value| {
            (part["id"], part["sessionID"]) = (self.next_id("prt").into(), session.into());
            part["messageID"] = id.as_str().into();
            part
        };
        let parts: Value = parts.map(owned).collect();
        self.all.push(json!({ "info": info, "parts": parts }));
        id
    }

    /// Unique in the database, ascending, and below the ids that OpenCode derives from the time.
    fn next_id(&mut self, prefix: &str) -> String {
        self.count += 1;
        format!("{prefix}_{:012x}{}", self.count, &self.draft.ids.hex("rows")[..14])
    }
}

fn text(text: &str) -> impl Iterator<Item = Value> {
    (!text.is_empty()).then(|| json!({ "type": "text", "text": text })).into_iter()
}

fn tool(call: &Call, at: i64) -> Value {
    let mut state = if call.is_error {
        json!({ "status": "error", "error": call.output })
    } else {
        json!({ "status": "completed", "output": call.output, "title": call.name, "metadata": {} })
    };
    (state["input"], state["time"]) = (call.input.clone(), json!({ "start": at, "end": at }));
    json!({ "type": "tool", "tool": call.name, "callID": call.id, "state": state })
}
