use std::io::{Read, Seek};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use threadkeep_mock_model::{Gate, MockModel, Reply};
use threadkeep_providers::ProviderError::{self, *};
use threadkeep_providers::{Delta, Request};

use crate::support::*;

#[track_caller]
fn check(reply: Reply, expected: ProviderError) {
    for kind in KINDS {
        let fixture = Fixture::new(kind);
        let reply = reply.clone();
        fixture.server.respond_with(move |_| reply.clone());
        assert_eq!(fixture.open().unwrap().stream(&hello(), |_| {}), Err(expected), "{kind:?}");
    }
}

#[test]
fn statuses_are_classified() {
    check(Reply::status(401, "no"), Unauthorized);
    check(Reply::status(402, ""), OutOfCredit);
    check(Reply::status(404, ""), ModelNotFound);
    check(Reply::status(429, ""), RateLimited { retry_after: None });
    check(Reply::status(500, "oops"), ServerError { retry_after: None });
    check(Reply::status(400, "unknown parameter"), Rejected);
}

#[test]
fn wording_settles_what_a_status_leaves_open() {
    check(Reply::status(400, r#"{"error":{"code":"context_length_exceeded"}}"#), ContextTooLong);
    check(Reply::status(400, r#"{"error":{"message":"Prompt is too long: 210000 tokens"}}"#), ContextTooLong);
    check(Reply::status(400, r#"{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}"#), Unauthorized);
    check(Reply::status(429, r#"{"error":{"code":"insufficient_quota"}}"#), OutOfCredit);
}

#[test]
fn retry_after_is_read_as_seconds_or_as_a_date() {
    let limited = |value: &str| Reply::status(429, "").header("Retry-After", value);
    check(limited("7"), RateLimited { retry_after: Some(Duration::from_secs(7)) });
    check(limited("Sun, 06 Nov 1994 08:49:37 GMT"), RateLimited { retry_after: Some(Duration::ZERO) });
    for nonsense in ["soon", "-3", "1e99", "NaN"] {
        check(limited(nonsense), RateLimited { retry_after: None });
    }

    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    let wait = Fixture::openai().ask(limited(&in_an_hour)).unwrap_err().retry_after().unwrap();
    assert!((3000..=3600).contains(&wait.as_secs()), "{wait:?}");
}

#[test]
fn a_stream_that_stops_early_is_not_taken_for_an_answer() {
    check(Reply::new().text("Half").cut(), CutShort);
    check(Reply::new().text("Half").unfinished(), CutShort);
}

#[test]
fn junk_is_not_taken_for_an_answer() {
    check(Reply::status(200, "<html>Sign in to this network</html>"), Junk);
    check(Reply::status(200, ""), Junk);
    check(Reply::new().raw("event: content_block_delta\ndata: {not json\n\n"), Junk);
}

#[test]
fn an_event_that_never_ends_is_given_up() {
    use std::io::Write;

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut fixture = Fixture::openai();
    fixture.provider.base_url = format!("http://{}/v1", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: ").unwrap();
        let megabyte = vec![b'x'; 1 << 20];
        (0..200).take_while(|_| stream.write_all(&megabyte).is_ok()).count()
    });
    assert_eq!(fixture.open().unwrap().stream(&hello(), |_| {}), Err(Junk));
    let megabytes = server.join().unwrap();
    assert!(megabytes < 200, "all of it was taken");
}

#[test]
fn an_error_inside_a_stream_fails_it() {
    let event = |error: &str| Reply::new().text("Hi").raw(format!("event: error\ndata: {{\"error\":{error}}}\n\n"));
    check(event(r#"{"type":"overloaded_error"}"#), ServerError { retry_after: None });
    check(event(r#"{"code":429}"#), RateLimited { retry_after: None });
}

#[test]
fn a_stall_ends_at_either_time_limit() {
    let short = Duration::from_millis(50);
    for kind in KINDS {
        for request in [Request { idle_timeout: short, ..hello() }, Request { timeout: short, ..hello() }] {
            let fixture = Fixture::new(kind);
            fixture.server.push(Reply::new().text("Hi").hold(&Gate::default()));
            assert_eq!(fixture.open().unwrap().stream(&request, |_| {}), Err(Stalled));
        }
    }
}

#[test]
fn a_closed_port_is_unreachable() {
    // Bound but not listening, so that the port stays ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mut fixture = Fixture::openai();
    fixture.provider.base_url = format!("http://{}/v1", socket.local_addr().unwrap());
    assert_eq!(fixture.ask(Reply::new()), Err(Unreachable));
}

#[test]
fn cancelling_returns_while_the_server_is_silent() {
    let fixture = Fixture::openai();
    thread::scope(|scope| {
        let asking = scope.spawn(|| fixture.ask(Reply::new().hold(&Gate::default())));
        fixture.server.wait_for_requests(1);
        fixture.cancel.cancel();
        assert_eq!(asking.join().unwrap(), Err(Cancelled));
    });
    assert_eq!(fixture.open().err(), Some(Cancelled));
}

#[test]
fn no_piece_is_delivered_after_cancelling() {
    let fixture = Fixture::openai();
    fixture.server.push(Reply::new().text("One").text("Two"));
    let result = fixture.open().unwrap().stream(&hello(), |delta| {
        assert_eq!(delta, Delta::Text("One"));
        fixture.cancel.cancel();
    });
    assert_eq!(result, Err(Cancelled));
}

#[test]
fn redirects_are_followed_only_on_the_same_server() {
    let elsewhere = MockModel::start();
    check(Reply::status(307, "").header("Location", &elsewhere.base_url()), Redirected);
    assert!(elsewhere.requests().is_empty());

    let fixture = Fixture::openai();
    fixture.server.push(Reply::status(307, "").header("Location", "/v2/chat/completions"));
    assert_eq!(fixture.ask(Reply::new().text("Moved")).unwrap().text, "Moved");
}

#[test]
fn a_proxy_is_used_except_for_loopback() {
    let proxy = MockModel::start();
    let address = proxy.base_url().replace("/v1", "");
    let providers = providers(host(&[("MOCK_KEY", KEY), ("HTTP_PROXY", &address), ("ALL_PROXY", &address)]));
    let mut fixture = Fixture { providers, ..Fixture::openai() };
    fixture.ask(Reply::new()).unwrap();
    assert!(proxy.requests().is_empty());

    // Only the proxy is connected to, so this name is never looked up.
    fixture.provider.base_url = "http://models.invalid/v1".into();
    proxy.push(Reply::new());
    fixture.open().unwrap().stream(&hello(), |_| {}).unwrap();
    assert_eq!(proxy.requests()[0].path, "http://models.invalid/v1/chat/completions");
}

#[test]
fn logs_hold_neither_keys_nor_bodies() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let writer = Arc::new(log.reopen().unwrap());
    tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_writer(writer).init();

    check(Reply::status(401, format!("marmalade is not {KEY}")), Unauthorized);
    check(Reply::new().raw("event: error\ndata: {\"error\":\"marmalade\"}\n\n"), ServerError { retry_after: None });

    let (mut file, mut bytes) = (log.as_file(), vec![]);
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("Unauthorized"));
    assert!(!text.contains("marmalade") && !text.contains(KEY));
}
