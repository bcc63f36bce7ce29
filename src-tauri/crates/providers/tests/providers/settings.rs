use std::fs;

use threadkeep_mock_model::{MockModel, Reply};
use threadkeep_providers::*;

use crate::support::*;

const SETTINGS: &str = r#"default_model = "router/qwen/qwen3"
approved_plugins = []

[[providers]]
name = "router"
kind = "openai"
base_url = "https://models.example/api/v1"
models = ["qwen/qwen3"]
api_key_env = "ROUTER_KEY"
"#;

fn settings() -> ModelSettings {
    toml::from_str(SETTINGS).unwrap()
}

#[test]
fn settings_are_written_as_they_are_read() {
    assert_eq!(toml::to_string(&settings()).unwrap(), SETTINGS);
    let model = settings().default_model.unwrap();
    assert_eq!((model.provider(), model.model(), model.plugin()), ("router", "qwen/qwen3", None));
    for text in ["", "tiny", "/tiny", "mock/", "mock/ tiny"] {
        assert!(text.parse::<ModelRef>().is_err(), "{text:?}");
    }
}

#[test]
fn each_mistake_is_named() {
    for (from, to, word) in [
        ("\"router\"", "\"a/b\"", "slash"),
        ("\"router\"", "\"plugin\"", "reserved"),
        ("https://", "", "https://"),
        ("https://", "file://", "https://"),
        ("https://", "https://me:secret@", "password"),
        ("/v1", "/v1?key=secret", "query"),
        ("ROUTER_KEY", "sk-secret", "not the key"),
        ("[\"qwen/qwen3\"]", "[\"\"]", "empty"),
    ] {
        let error = toml::from_str::<ModelSettings>(&SETTINGS.replace(from, to)).unwrap().validate().unwrap_err();
        assert!(error.message().contains(word), "{to}: {error}");
    }
    let twice = ModelSettings { providers: [settings().providers, settings().providers].concat(), ..settings() };
    assert!(twice.validate().unwrap_err().message().contains("same name"));
}

#[test]
fn the_presets_are_valid_together() {
    let providers = presets().into_iter().map(|preset| preset.provider).collect();
    assert_eq!(ModelSettings { providers, ..ModelSettings::default() }.validate(), Ok(()));
}

#[test]
fn reasonix_models_are_offered_and_use_its_keys() {
    let (server, home) = (MockModel::start(), tempfile::tempdir().unwrap());
    let table = |name: &str, kind: &str| {
        let url = server.base_url();
        format!(
            "[[providers]]\r\nname='{name}'\r\nkind='{kind}'\r\nbase_url='{url}'\r\nmodels=['m']\r\napi_key_env='THEIRS'\r\nprice=1\r\n"
        )
    };
    let tables = [table("router", "openai"), table("odd", "telepathy"), table("demo", "openai")].concat();
    fs::write(home.path().join("config.toml"), format!("\u{feff}{tables}")).unwrap();
    fs::write(home.path().join(".env"), "# keys\r\nROUTER_KEY=x\r\nexport THEIRS=\"a$b=c\" # work\r\n").unwrap();
    let providers = providers(Host { reasonix_home: Some(home.path().into()), ..Host::default() });

    let offered = providers.models(&settings());
    let seen: Vec<_> = offered.iter().map(|m| (m.model.to_string(), m.origin, &*m.destination, m.is_local)).collect();
    assert_eq!(
        seen,
        [
            ("router/qwen/qwen3".to_owned(), ModelOrigin::Settings, "models.example", false),
            ("demo/m".to_owned(), ModelOrigin::Reasonix, "127.0.0.1", true),
        ]
    );
    let open = |model: &OfferedModel| providers.open(&settings(), &model.model, SESSION, &Cancel::default());
    assert_eq!(open(&offered[0]).err(), Some(ProviderError::MissingKeyVariable), "its .env is for its own models");

    let handle = open(&offered[1]).unwrap();
    assert!(server.requests().is_empty(), "nothing is sent until the user asks");
    server.push(Reply::new());
    handle.stream(&hello(), |_| {}).unwrap();
    assert_eq!(server.requests()[0].header("authorization"), Some("Bearer a$b=c"));
}

#[test]
fn a_project_cannot_add_a_provider() {
    let project = tempfile::tempdir().unwrap();
    for name in ["reasonix.toml", "config.toml"] {
        fs::write(project.path().join(name), SETTINGS).unwrap();
    }
    let session = Session { workspace_root: Some(project.path()), ..SESSION };
    let model = settings().default_model.unwrap();
    let opened = providers(host(&[])).open(&ModelSettings::default(), &model, session, &Cancel::default());
    assert_eq!(opened.err(), Some(ProviderError::UnknownProvider));
}
