use std::time::Duration;

use threadkeep_mock_model::Reply;
use threadkeep_providers::ProviderError::*;
use threadkeep_providers::{Cancel, Result, Retry};

use crate::support::*;

const QUICK: Retry = Retry { attempts: 3, first_delay: Duration::from_millis(1), max_delay: Duration::from_secs(1) };

#[test]
fn only_transient_failures_are_retried_and_only_so_often() {
    for (statuses, outcome) in [
        (&[429, 500][..], Ok("Hi".to_owned())),
        (&[500, 500, 500], Err(ServerError { retry_after: None })),
        (&[401], Err(Unauthorized)),
    ] {
        let fixture = Fixture::openai();
        statuses.iter().for_each(|&status| fixture.server.push(Reply::status(status, "")));
        let result = QUICK.run(&fixture.cancel, || fixture.ask(Reply::new().text("Hi")));
        assert_eq!(result.map(|reply| reply.text), outcome);
    }
}

#[test]
fn delays_double_and_never_undercut_the_server() {
    let delay = |failures, asked: Option<u64>| {
        let error = RateLimited { retry_after: asked.map(Duration::from_secs) };
        Retry::default().delay(failures, error).map(|delay| delay.as_secs_f64())
    };
    for (failures, asked, least) in [(1, None, 1.0), (3, None, 4.0), (1, Some(30), 30.0), (3, Some(0), 4.0)] {
        assert!((least..=least * 1.25).contains(&delay(failures, asked).unwrap()));
    }
    assert_eq!(delay(1, Some(3600)), None);
}

#[test]
fn cancelling_ends_the_wait() {
    let cancel = Cancel::default();
    let result: Result<()> = Retry::default().run(&cancel, || {
        assert!(!cancel.is_cancelled(), "tried again");
        cancel.cancel();
        Err(RateLimited { retry_after: Some(Duration::from_secs(100)) })
    });
    assert_eq!(result, Err(Cancelled));
}
