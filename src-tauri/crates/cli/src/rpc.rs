//! JSON-RPC 2.0, one object per line. Requests are answered in order; hints arrive as notifications.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};
use threadkeep_core::{CallError, Client, Interface, Library};
use threadkeep_model::api::Hint;
use threadkeep_model::{Error, ErrorCode};

const MAX_LINE_BYTES: u64 = 16 << 20;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const BUSINESS_ERROR: i32 = -32000;

/// Ends when standard input closes.
pub fn serve(library: &Library) -> io::Result<()> {
    let client = library.client(Interface::Rpc);
    let _follower = library.follow(|hints| drop(notify(&hints)));
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        let reply = if line.len() as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Some(refusal(&Value::Null, INVALID_REQUEST, "A request is at most 16 MiB."))
        } else {
            // Windows PowerShell starts what it pipes with a byte-order mark.
            answer_line(&client, line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&line).trim_ascii())
        };
        reply.map(|reply| send(reply + "\n")).transpose()?;
        line.clear();
    }
    Ok(())
}

fn answer_line(client: &Client, line: &[u8]) -> Option<String> {
    match serde_json::from_slice(line) {
        _ if line.is_empty() => None,
        Err(_) => Some(refusal(&Value::Null, PARSE_ERROR, "That line is not valid JSON.")),
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let replies: Vec<_> = batch.into_iter().filter_map(|request| answer(client, request)).collect();
            (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")))
        }
        Ok(request) => answer(client, request),
    }
}

/// `None` for a notification.
fn answer(client: &Client, mut request: Value) -> Option<String> {
    let params = request.get_mut("params").map(Value::take).filter(|params| !params.is_null() && *params != json!([]));
    let id = request.get("id");
    let Some(method) = request["method"].as_str().filter(|_| request["jsonrpc"] == "2.0") else {
        return Some(refusal(id.unwrap_or(&Value::Null), INVALID_REQUEST, "That is not a JSON-RPC 2.0 request."));
    };
    let result = match params.unwrap_or_else(|| json!({})) {
        params @ Value::Object(_) => client.call(method, params),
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
