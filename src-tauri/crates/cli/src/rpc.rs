//! JSON-RPC 2.0, one object per line. Hints arrive as notifications.
//!
//! Requests are answered in order, except that those which wait for a model run beside the others.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};
use threadkeep_core::{CallError, Environment, Interface, Library, Service};
use threadkeep_model::api::Hint;
use threadkeep_model::{Error, ErrorCode};

use crate::context::Outcome;

const MAX_LINE_BYTES: u64 = 16 << 20;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const BUSINESS_ERROR: i32 = -32000;

/// Ends when standard input closes and every request has been answered.
pub fn serve(environment: Environment) -> Outcome {
    let opened = match Library::open(environment.clone()) {
        // A damaged one is served all the same, so that a script can learn of it and recover it.
        Err(error) if !Library::means_damage(&error) => return Err(error.into()),
        opened => opened,
    };
    let service = Service::start(environment, opened, Interface::Rpc, |hints| drop(notify(&hints)));
    std::thread::scope(|scope| {
        let mut input = io::stdin().lock();
        while let Some(request) = next_request(&mut input)? {
            let service = &service;
            match request {
                Err(refusal) => send(refusal + "\n")?,
                Ok(request) if waits_for_a_model(&request) => drop(scope.spawn(move || respond(service, request))),
                Ok(request) => respond(service, request)?,
            }
        }
        Ok(())
    })
}

/// `None` at the end of the input; a ready-made reply for a line that is no JSON.
fn next_request(input: &mut impl BufRead) -> io::Result<Option<Result<Value, String>>> {
    let mut line = Vec::new();
    while input.take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            return Ok(Some(Err(refusal(&Value::Null, INVALID_REQUEST, "A request is at most 16 MiB."))));
        }
        // Windows PowerShell starts what it pipes with a byte-order mark.
        let text = line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&line).trim_ascii();
        if !text.is_empty() {
            let broken = |_| refusal(&Value::Null, PARSE_ERROR, "That line is not valid JSON.");
            return Ok(Some(serde_json::from_slice(text).map_err(broken)));
        }
        line.clear();
    }
    Ok(None)
}

fn waits_for_a_model(request: &Value) -> bool {
    matches!(
        request["method"].as_str(),
        Some("generate_title" | "generate_titles" | "fetch_models" | "test_connection")
    )
}

fn respond(service: &Service, request: Value) -> io::Result<()> {
    let reply = match request {
        Value::Array(batch) if !batch.is_empty() => {
            let replies: Vec<_> = batch.into_iter().filter_map(|request| answer(service, request)).collect();
            (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")))
        }
        request => answer(service, request),
    };
    reply.map_or(Ok(()), |reply| send(reply + "\n"))
}

/// `None` for a notification.
fn answer(service: &Service, mut request: Value) -> Option<String> {
    let params = request.get_mut("params").map(Value::take).filter(|params| !params.is_null() && *params != json!([]));
    let id = request.get("id");
    let Some(method) = request["method"].as_str().filter(|_| request["jsonrpc"] == "2.0") else {
        return Some(refusal(id.unwrap_or(&Value::Null), INVALID_REQUEST, "That is not a JSON-RPC 2.0 request."));
    };
    let result = match params.unwrap_or_else(|| json!({})) {
        params @ Value::Object(_) => service.call(method, params),
        _ => Err(CallError::InvalidParams("parameters are passed by name".to_owned())),
    };
    id.map(|id| match result {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(CallError::UnknownMethod) => refusal(id, METHOD_NOT_FOUND, "There is no such method."),
        Err(CallError::InvalidParams(reason)) => refusal(id, INVALID_PARAMS, &format!("Invalid params: {reason}.")),
        Err(CallError::Failed(error)) => {
            failure(id, BUSINESS_ERROR, &format!("session_operation:{}:{error}", error.session_code), &error)
        }
    })
}

fn refusal(id: &Value, code: i32, message: &str) -> String {
    failure(id, code, message, &ErrorCode::InvalidInput.into())
}

fn failure(id: &Value, code: i32, message: &str, data: &Error) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message, "data": data } }).to_string()
}

fn notify(hints: &[Hint]) -> io::Result<()> {
    let line = |hint| {
        let mut notification = json!(hint);
        notification["jsonrpc"] = "2.0".into();
        format!("{notification}\n")
    };
    send(hints.iter().map(line).collect())
}

fn send(lines: String) -> io::Result<()> {
    io::stdout().lock().write_all(lines.as_bytes())
}
