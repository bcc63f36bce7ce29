use std::sync::Arc;

use serde_json::json;
use threadkeep_core::Library;
use threadkeep_core::api::*;
use threadkeep_mock_model::{MockModel, Reply, Request};
use threadkeep_model::ErrorCode::*;
use threadkeep_providers::MemoryKeychain;
use threadkeep_testbed::{Home, append};

use crate::app::{App, code, environment};

/// A model server whose models are `mock/small`, the default, and `mock/large`.
pub fn serve(home: &Home, extra_settings: &str) -> MockModel {
    let server = MockModel::start();
    append(&home.library().join("config.toml"), &server_settings(&server, extra_settings));
    server
}

fn server_settings(server: &MockModel, extra: &str) -> String {
    let url = server.base_url();
    format!(
        "default_model = 'mock/small'\n[[providers]]\nname = 'mock'\nkind = 'openai'\nbase_url = '{url}'\n\
         models = ['small', 'large']\n{extra}\n"
    )
}

/// Each message of a request, as `role: content`.
pub fn said(request: &Request) -> Vec<String> {
    let line = |message: &serde_json::Value| {
        format!("{}: {}", message["role"].as_str().unwrap(), message["content"].as_str().unwrap())
    };
    request.body["messages"].as_array().unwrap().iter().map(line).collect()
}

pub fn title(app: &App, target: &Target) -> Result<Mutation, threadkeep_model::Error> {
    app.generate_title(GenerateTitle { target: target.clone(), operation_id: None })
}

#[test]
fn a_provider_is_set_up_without_its_key_reaching_our_files_and_nothing_is_sent_until_asked() {
    let (home, server) = (Home::default(), MockModel::start());
    let target = home.claude(1, "shop", &["one"]).target();
    append(&home.library().join("config.toml"), "# Mine\nlater_setting = 1\n");
    let app = App::of(Library::open_with(environment(&home), Arc::new(MemoryKeychain::default())).unwrap());
    assert_eq!(code(title(&app, &target)), ProviderUnavailable);

    let provider = json!({ "name": "mine", "kind": "openai", "base_url": server.base_url(), "models": ["small"] });
    let form: ProviderForm = serde_json::from_value(json!({ "provider": provider, "key": "sk-zqsecretkey" })).unwrap();
    app.save_provider(form.clone()).unwrap();
    let settings = app.model_settings(NoParams {}).unwrap();
    assert_eq!((settings.default_model.as_deref(), settings.models[0].is_local), (Some("mine/small"), true));
    assert!(app.provider_key_status(ProviderName { name: "mine".into() }).unwrap().has_key);
    assert!(server.requests().is_empty() && !json!(settings).to_string().contains("zqsecretkey"));

    server.push(Reply::status(200, json!({ "data": [{ "id": "small" }] })));
    server.respond_with(|_| Reply::new().text("Fine"));
    assert_eq!(app.fetch_models(form.clone()).unwrap().models, ["small"]);
    app.test_connection(form).unwrap();
    title(&app, &target).unwrap();
    assert!(server.requests().iter().all(|request| request.header("authorization") == Some("Bearer sk-zqsecretkey")));
    assert_eq!(home.traces_of("zqsecretkey"), [""; 0]);
    assert!(
        std::fs::read_to_string(home.library().join("config.toml")).unwrap().starts_with("# Mine\nlater_setting = 1\n")
    );

    app.remove_provider(ProviderName { name: "mine".into() }).unwrap();
    assert_eq!(app.model_settings(NoParams {}).unwrap().default_model, None);
}

#[test]
fn the_users_reasonix_models_are_offered_and_a_projects_file_is_never_read() {
    let (home, server) = (Home::default(), MockModel::start());
    append(&home.path().join(".reasonix/config.toml"), &server_settings(&server, ""));
    let project = home.path().join("project");
    for name in ["reasonix.toml", "config.toml", ".reasonix/config.toml"] {
        append(&project.join(name), &server_settings(&server, "").replace("mock", "planted"));
    }
    let (app, target) = (App::open(&home), home.claude(1, "shop", &["one"]).target());
    let root = Some(project.to_str().unwrap().to_owned());
    app.move_to(&target, &app.create_workspace(CreateWorkspace { name: "P".into(), root }).unwrap().workspace_id, None)
        .unwrap();

    let offered: Vec<_> =
        app.model_settings(NoParams {}).unwrap().models.iter().map(|offered| offered.model.to_string()).collect();
    assert_eq!(offered, ["mock/small", "mock/large"]);
    assert_eq!((code(title(&app, &target)), server.requests().len()), (ProviderUnavailable, 0));
    let choose = |model: &str| app.choose_model(ChooseModel { model: Some(model.into()), workspace_id: None });
    assert_eq!(code(choose("planted/small")), ProviderUnavailable);
    choose("mock/large").unwrap();
    server.push(Reply::new().text("Named"));
    assert_eq!(title(&app, &target).unwrap().title.unwrap(), "Named");
}
