use std::sync::Arc;

use threadkeep_mock_model::{MockModel, Reply};
use threadkeep_providers::{Keychain, ProviderError, Providers, Result, Secret};

use crate::support::*;

fn with_keychain() -> Fixture {
    let mut fixture = Fixture::openai();
    fixture.provider.api_key_env = None;
    fixture
}

#[test]
fn a_saved_key_is_sent_until_it_is_deleted() {
    let fixture = with_keychain();
    fixture.providers.save_key(&fixture.provider, &Secret::new(" saved\n").unwrap()).unwrap();
    assert_eq!(fixture.providers.has_key(&fixture.provider), Ok(true));
    fixture.ask(Reply::new()).unwrap();
    assert_eq!(fixture.last_request().header("authorization"), Some("Bearer saved"));

    fixture.providers.delete_key(&fixture.provider).unwrap();
    assert_eq!(fixture.ask(Reply::status(401, "")), Err(ProviderError::MissingKey));
}

#[test]
fn a_saved_key_does_not_follow_the_provider_to_another_address() {
    let mut fixture = with_keychain();
    fixture.providers.save_key(&fixture.provider, &Secret::new(KEY).unwrap()).unwrap();
    fixture.server = MockModel::start();
    fixture.provider.base_url = fixture.server.base_url();
    fixture.ask(Reply::new()).unwrap();
    assert_eq!(fixture.last_request().header("authorization"), None);
}

#[test]
fn an_unset_variable_fails_before_anything_is_sent() {
    let fixture = Fixture { providers: providers(host(&[("OPENAI_API_KEY", KEY)])), ..Fixture::openai() };
    assert_eq!(fixture.ask(Reply::new()), Err(ProviderError::MissingKeyVariable));
    assert!(fixture.server.requests().is_empty());
}

struct NoKeychain;

impl Keychain for NoKeychain {
    fn get(&self, _: &str) -> Result<Option<Secret>> {
        Err(ProviderError::KeychainUnavailable)
    }

    fn set(&self, account: &str, _: &Secret) -> Result<()> {
        self.delete(account)
    }

    fn delete(&self, account: &str) -> Result<()> {
        self.get(account).map(drop)
    }
}

#[test]
fn a_missing_keychain_matters_only_to_a_server_that_wants_a_key() {
    let fixture = Fixture { providers: Providers::new(host(&[]), Arc::new(NoKeychain)), ..with_keychain() };
    assert_eq!(fixture.ask(Reply::new().text("Hi")).unwrap().text, "Hi");
    assert_eq!(fixture.ask(Reply::status(401, "")), Err(ProviderError::KeychainUnavailable));
}

#[test]
fn a_connection_can_be_tested_with_a_key_that_is_not_saved_yet() {
    let fixture = with_keychain();
    let key = Secret::new("typed").unwrap();
    let test = |reply| {
        fixture.server.push(reply);
        fixture.providers.test_connection(&fixture.provider, "tiny", Some(&key), &fixture.cancel)
    };
    assert_eq!(test(Reply::new().text("OK")), Ok(()));
    assert_eq!(fixture.last_request().header("authorization"), Some("Bearer typed"));
    assert_eq!(test(Reply::status(401, "")), Err(ProviderError::Unauthorized));
    assert_eq!(fixture.providers.has_key(&fixture.provider), Ok(false));
}

#[test]
fn a_key_cannot_be_printed_or_add_a_header() {
    assert!(!format!("{:?}", Secret::new(KEY)).contains(KEY));
    assert!(Secret::new("key\r\nx-other: 1").is_err());
    assert!(Secret::new("  ").is_err());
}
