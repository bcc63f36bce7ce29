//! Which plugins are found, which may start, and what they are told.

use std::fs;
use std::path::Path;

use serde_json::json;
use threadkeep_providers::ProviderError::*;
use threadkeep_providers::{ProviderConfig, Session, TitleInput};

use crate::plugin_support::*;
use crate::support::*;
use crate::titles;

#[test]
fn only_the_owner_and_its_dependencies_start_and_in_order() {
    let mut plugins = Plugins::new();
    plugins.install("bystander", "", &[]);
    plugins.install("root", "", &[]);
    plugins.install("middle", "", &[needs("root")]);
    plugins.install("main", "", &[needs("middle"), needs("root"), with(needs("absent"), "optional", true)]);
    assert_eq!(plugins.info("main").dependencies, ["root", "middle"]);
    assert_eq!(plugins.providers.models(&plugins.settings).len(), 4);
    assert!(plugins.started().is_empty());

    drop(plugins.open("main").unwrap());
    assert_eq!(plugins.started(), ["root", "middle", "main"]);
    let stopped: Vec<_> = plugins.received("extension/shutdown").iter().map(|entry| entry["name"].clone()).collect();
    assert_eq!(stopped, ["main", "middle", "root"]);
}

#[test]
fn a_configured_model_starts_none() {
    let (mut plugins, fixture) = (Plugins::pair(""), Fixture::openai());
    plugins.settings.providers.push(ProviderConfig { api_key_env: None, ..fixture.provider });
    fixture.server.push(threadkeep_mock_model::Reply::new());
    let handle = plugins.providers.open(&plugins.settings, &"mock/tiny".parse().unwrap(), SESSION, &plugins.cancel);
    handle.unwrap().stream(&hello(), |_| {}).unwrap();
    assert!(plugins.started().is_empty());
}

#[test]
fn a_cycle_is_an_error_unless_it_is_optional() {
    let mut plugins = Plugins::pair("");
    plugins.install("base", "", &[needs("main")]);
    assert_eq!(plugins.open("main").err(), Some(PluginCycle));
    assert_eq!(plugins.info("main").problem, Some(PluginCycle.message()));
    assert!(plugins.started().is_empty());

    plugins.install("base", "", &[with(needs("main"), "optional", true)]);
    assert_eq!(plugins.info("main").dependencies, ["base"]);
    assert_eq!(plugins.info("base").dependencies, [""; 0]);
}

#[test]
fn requirements_match_by_version_and_schema() {
    let mut plugins = Plugins::pair("");
    for (field, value, is_met) in [
        ("versionRange", ">=1.0.0, <2.0.0", true),
        ("versionRange", "1.4.0", true),
        ("versionRange", "1.0.0", false),
        ("versionRange", ">1.4.0", false),
        ("version", "1.4.0", true),
        ("version", "1.4.1", false),
        ("schemaHash", "sha256:11", false),
        ("id", "other", false),
    ] {
        plugins.install("main", "", &[with(needs("base"), field, value)]);
        assert_eq!(plugins.info("main").problem.is_none(), is_met, "{field} {value}");
    }
    assert_eq!(plugins.open("main").err(), Some(PluginRequirementUnmet));
    assert!(plugins.started().is_empty());
}

#[test]
fn a_change_to_any_package_needs_a_new_approval() {
    for name in ["main", "base"] {
        for (file, from, to) in [("reasonix-plugin.json", "SHARED", "OPENAI_API_KEY"), ("sidecar.mjs", "Tide", "Time")]
        {
            let plugins = Plugins::pair("");
            assert!(plugins.info(name).approved);
            plugins.edit(name, file, from, to);
            assert!(!plugins.info(name).approved);
            assert_eq!(plugins.open("main").err(), Some(PluginNotApproved));
            assert!(plugins.started().is_empty());
        }
    }
}

#[test]
fn a_broken_manifest_is_listed_with_its_cause() {
    for (from, to, word) in [
        ("plugin/v2", "plugin/v1", "apiVersion"),
        ("/usr/bin/env", "env", "absolute"),
        ("\"args\"", "\"argv\"", "unknown field"),
        ("\"id\"", "\"ident\"", "shape"),
    ] {
        let plugins = Plugins::pair("");
        plugins.edit("main", "reasonix-plugin.json", from, to);
        let problem = plugins.info("main").problem.unwrap();
        assert!(problem.contains(word), "{problem}");
        assert_eq!(plugins.open("main").err(), Some(PluginInvalid(problem)));
        assert_eq!(plugins.info("base").problem, None);
    }
}

#[test]
fn enabled_reasonix_packages_are_found() {
    let plugins = Plugins::pair("");
    let reasonix = plugins.home.path().join("reasonix");
    fs::create_dir(&reasonix).unwrap();
    fs::rename(plugins.home.path().join("plugins"), reasonix.join("plugins")).unwrap();
    let entry = |name: &str, enabled| json!({"name": name, "root": format!("plugins/{name}"), "enabled": enabled});
    let registry = json!({"version": 1, "plugins": [entry("base", true), entry("main", false)]});
    fs::write(reasonix.join("plugin-packages.json"), registry.to_string()).unwrap();

    assert_eq!(plugins.info("base").models, [model_of("base")]);
    assert_eq!(plugins.open("main").err(), Some(PluginNotInstalled));
}

#[test]
fn a_plugin_gets_its_workspace_and_only_the_variables_it_declares() {
    let plugins = Plugins::pair("");
    let project = tempfile::tempdir().unwrap();
    let session = Session { id: "s7", workspace_root: Some(project.path()) };
    drop(plugins.providers.open(&plugins.settings, &model_of("base"), session, &plugins.cancel).unwrap());

    let start = &plugins.journal("env")[0];
    // The guard's shell adds these.
    let is_ours = |name: &&String| !["PWD", "SHLVL", "_"].contains(&name.as_str());
    let mut names: Vec<_> = start["env"].as_object().unwrap().keys().filter(is_ours).collect();
    names.sort();
    let own = ["REASONIX_PLUGIN_NAME", "REASONIX_PLUGIN_ROOT", "REASONIX_PLUGIN_VERSION"];
    assert_eq!(names, [&["JOURNAL", "MODE", "PATH"][..], &own, &["TOKEN"]].concat());
    assert_eq!(start["env"]["TOKEN"], "asked for");
    assert_eq!(plugins.info("base").variables, ["SHARED"]);
    assert_eq!(start["cwd"], json!(project.path()));
    assert_eq!(
        plugins.received("extension/initialize")[0]["params"]["session"],
        json!({"sessionId": "s7", "workspaceRoot": project.path(), "generation": 1})
    );
}

#[test]
fn a_plugin_is_sent_the_same_title_prompt_as_a_configured_model() {
    let plugins = Plugins::pair("");
    assert_eq!(plugins.open("base").unwrap().title(&titles::input()).unwrap(), "Tide tables");
    let messages =
        json!([{"role": "system", "content": titles::INSTRUCTIONS}, {"role": "user", "content": titles::excerpt()}]);
    assert_eq!(
        plugins.received("extension/provider/stream/open")[0]["params"],
        json!({
            "streamId": "es_1", "providerRef": "plugin/base/p/m", "model": "m", "effort": "low", "seqBase": 1,
            "request": {"messages": messages, "tools": [], "maxTokens": 512},
        })
    );
}

#[test]
fn a_plugin_cannot_publish_anything() {
    let plugins = Plugins::pair("publish");
    assert_eq!(plugins.open("main").unwrap().stream(&hello(), |_| {}).unwrap().text, "Tide tables");
    assert_eq!(plugins.journal("error")[0]["error"]["code"], -32601);
}

#[test]
fn the_example_plugin_works() {
    let plugins = Plugins::pair("");
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples/plugin");
    std::os::unix::fs::symlink(example, plugins.folder("example")).unwrap();
    let model = plugins.info("first-words").models.remove(0);
    let handle = plugins.providers.open(&approving_all(&plugins.providers), &model, SESSION, &plugins.cancel).unwrap();
    let input = TitleInput::new(["Why are the tides late on Sunday?"]).unwrap();
    assert_eq!(handle.title(&input).unwrap(), "Why are the tides late");
}
