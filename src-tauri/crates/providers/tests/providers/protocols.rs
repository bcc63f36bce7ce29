use serde_json::{Value, json};
use threadkeep_mock_model::{Gate, Reply};
use threadkeep_model::Usage;
use threadkeep_providers::{ChatMessage, Delta, Finish, ProviderError, ProviderKind, Request};

use crate::support::*;

#[track_caller]
fn check_request(kind: ProviderKind, path: &str, (header, key): (&str, &str), body: Value) {
    let fixture = Fixture::new(kind);
    fixture.server.push(Reply::new().text("Fine"));
    let messages = vec![
        ChatMessage::system("Be brief"),
        ChatMessage::user("Hi"),
        ChatMessage::assistant("Hello"),
        ChatMessage::user("你好"),
    ];
    let request = Request { max_tokens: Some(100), ..Request::chat(messages) };
    fixture.open().unwrap().stream(&request, |_| {}).unwrap();

    let [sent] = &fixture.server.requests()[..] else { panic!("expected one request") };
    assert_eq!((&*sent.method, &*sent.path, sent.header(header)), ("POST", path, Some(key)));
    assert_eq!(sent.body, body);
}

#[test]
fn openai_request() {
    let messages = json!([
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Hello"},
        {"role": "user", "content": "你好"},
    ]);
    let body = json!({
        "model": "tiny", "messages": messages, "max_tokens": 100,
        "stream": true, "stream_options": {"include_usage": true},
    });
    check_request(ProviderKind::OpenAi, "/v1/chat/completions", ("authorization", &format!("Bearer {KEY}")), body);
}

#[test]
fn anthropic_request() {
    let messages = json!([
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Hello"},
        {"role": "user", "content": "你好"},
    ]);
    let body = json!({"model": "tiny", "system": "Be brief", "messages": messages, "max_tokens": 100, "stream": true});
    check_request(ProviderKind::Anthropic, "/v1/messages", ("x-api-key", KEY), body);
}

#[test]
fn gemini_request() {
    let body = json!({
        "systemInstruction": {"parts": [{"text": "Be brief"}]},
        "contents": [
            {"role": "user", "parts": [{"text": "Hi"}]},
            {"role": "model", "parts": [{"text": "Hello"}]},
            {"role": "user", "parts": [{"text": "你好"}]},
        ],
        "generationConfig": {"maxOutputTokens": 100, "thinkingConfig": {"includeThoughts": true}},
    });
    check_request(ProviderKind::Gemini, "/v1/models/tiny:streamGenerateContent?alt=sse", ("x-goog-api-key", KEY), body);
}

#[test]
fn pieces_arrive_before_the_reply_has_ended() {
    for kind in KINDS {
        let (fixture, gate) = (Fixture::new(kind), Gate::default());
        fixture.server.push(Reply::new().reasoning("Hmm").text("Hel").hold(&gate).text("lo 世界"));
        let mut seen = vec![];
        let reply = fixture.open().unwrap().stream(&hello(), |delta| {
            seen.push(format!("{delta:?}"));
            if delta == Delta::Text("Hel") {
                gate.release();
            }
        });

        assert_eq!(seen, [r#"Reasoning("Hmm")"#, r#"Text("Hel")"#, r#"Text("lo 世界")"#], "{kind:?}");
        let reply = reply.unwrap();
        assert_eq!((&*reply.text, &*reply.reasoning, reply.finish), ("Hello 世界", "Hmm", Finish::Complete));
        assert_eq!(reply.usage, Some(Usage { input: 12, cached: 0, output: 5 }), "{kind:?}");
    }
}

#[test]
fn model_names_are_sent_as_written() {
    for kind in [ProviderKind::OpenAi, ProviderKind::Anthropic] {
        for model in ["qwen/qwen3-max", "some-medium", "team::llama3:8b"] {
            let fixture = Fixture { model, ..Fixture::new(kind) };
            fixture.ask(Reply::new()).unwrap();
            let body = fixture.last_request().body;
            assert_eq!(body["model"], model);
            assert_eq!((body.get("reasoning_effort"), body.get("thinking")), (None, None));
        }
    }
    let fixture = Fixture { model: "../files?x=", ..Fixture::new(ProviderKind::Gemini) };
    assert_eq!(fixture.ask(Reply::new()), Err(ProviderError::ModelNotFound));
}

#[test]
fn base_urls_work_with_or_without_the_version() {
    for (kind, path) in [(ProviderKind::Anthropic, "/v1/messages"), (ProviderKind::Gemini, "/v1beta/models/tiny:")] {
        let mut fixture = Fixture::new(kind);
        fixture.provider.base_url = fixture.server.base_url().replace("/v1", "/");
        fixture.ask(Reply::new()).unwrap();
        assert!(fixture.last_request().path.starts_with(path));
    }
}

#[test]
fn a_finish_reason_ends_a_stream_that_has_no_done_event() {
    let last = r#"data: {"choices":[{"delta":{},"finish_reason":"length"}]}"#;
    let reply = Fixture::openai().ask(Reply::new().text("Hi").raw(last).unfinished()).unwrap();
    assert_eq!((&*reply.text, reply.finish), ("Hi", Finish::Truncated));
}

#[test]
fn a_reply_is_cut_at_its_byte_limit_between_characters() {
    let fixture = Fixture::openai();
    fixture.server.push(Reply::new().reasoning("ab").text("一二三").hold(&Gate::default()));
    let reply = fixture.open().unwrap().stream(&Request { max_bytes: 9, ..hello() }, |_| {}).unwrap();
    assert_eq!((&*reply.text, reply.finish), ("一二", Finish::Truncated));
}

#[test]
fn chat_models_are_listed() {
    let by_id = json!({"data": [{"id": "b", "name": "Model B"}, {"id": "a"}]});
    let gemini = json!({"models": [
        {"name": "models/b", "supportedGenerationMethods": ["generateContent"]},
        {"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]},
        {"name": "models/a"},
    ]});
    for (kind, body, path, header) in [
        (ProviderKind::OpenAi, &by_id, "/v1/models", "authorization"),
        (ProviderKind::Anthropic, &by_id, "/v1/models?limit=1000", "x-api-key"),
        (ProviderKind::Gemini, &gemini, "/v1/models?pageSize=1000", "x-goog-api-key"),
    ] {
        let fixture = Fixture::new(kind);
        let list = |reply| {
            fixture.server.push(reply);
            fixture.providers.list_models(&fixture.provider, None, &fixture.cancel)
        };
        assert_eq!(list(Reply::status(200, body)).unwrap(), ["a", "b"]);
        let sent = fixture.last_request();
        assert_eq!((&*sent.method, &*sent.path), ("GET", path));
        assert!(sent.header(header).unwrap().ends_with(KEY));

        assert_eq!(list(Reply::status(401, "")), Err(ProviderError::Unauthorized));
        assert_eq!(list(Reply::status(200, "<html>")), Err(ProviderError::Junk));
    }
}
