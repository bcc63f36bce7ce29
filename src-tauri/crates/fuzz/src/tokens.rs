//! Cursors and content capabilities. An input picks a call, picks a real token, and is then laid over that token.

use serde_json::{Value, json};
use threadkeep_core::{CallError, Client, Environment, Interface, Library};
use threadkeep_model::ErrorCode;
use threadkeep_testbed::Home;

use crate::Target;

/// A library that has read `home`.
pub fn open(home: &Home) -> Client {
    let environment = Environment::isolated(home.path()).with("THREADKEEP_HOME", home.library());
    let client = Library::open(environment).unwrap().client(Interface::Rpc);
    client.call("sync", json!({})).unwrap();
    client
}

/// A call takes the token that was made for it, and refuses any other as stale.
pub fn target() -> Target {
    let home = Home::default();
    let targets = [1, 2].map(|number| {
        let mut session = home.claude(number, "shop", &["one", "two"]);
        session.turn("three", &"long ".repeat(20_000));
        session.target()
    });
    let client = open(&home);
    let ask = |method, params| serde_json::from_str::<Value>(&client.call(method, params).unwrap()).unwrap();
    let mut calls = Vec::new();
    let mut page = |method, params: Value| {
        let answer = ask(method, params.clone());
        calls.push((method, params, "cursor", answer["next"].as_str().unwrap().to_owned()));
        answer
    };
    page("list_sessions", json!({"limit": 1}));
    page("search", json!({"query": "about", "limit": 1}));
    let contents = targets.map(|target| {
        page("search", json!({"target": target, "query": "about", "limit": 1}));
        page("list_turns", json!({"target": target, "limit": 1}));
        let history = page("history_page", json!({"target": target, "limit": 1}));
        let capability = history["messages"][0]["parts"][0]["content"].as_str().unwrap().to_owned();
        ("read_content", json!({"target": target, "limit": 9}), "capability", capability)
    });
    calls.extend(contents);

    let count = calls.len() as u8;
    let seeds = (0..count).flat_map(|call| (0..count).map(move |token| vec![call, token, 0, 0])).collect();
    let check = move |input: &[u8]| {
        let _keep = &home;
        let [call, token, skipped, overlay @ ..] = input else { return };
        let [(method, params, name, own), (.., token)] = [call, token].map(|pick| &calls[usize::from(pick % count)]);
        let mut bytes = token.clone().into_bytes();
        let start = usize::from(*skipped).min(bytes.len());
        bytes.resize(if overlay.is_empty() { start } else { bytes.len().max(start + overlay.len()) }, 0);
        bytes[start..].iter_mut().zip(overlay).for_each(|(byte, mask)| *byte ^= mask);
        let (mut params, token) = (params.clone(), String::from_utf8_lossy(&bytes));
        params[name] = json!(token);
        match client.call(method, params) {
            Ok(_) => assert_eq!(token, *own, "{method}"),
            Err(CallError::Failed(error)) if token != *own => assert_eq!(error.session_code, ErrorCode::StaleCursor),
            Err(error) => panic!("{method}: {error:?}"),
        }
    };
    Target { seeds, check: Box::new(check) }
}
