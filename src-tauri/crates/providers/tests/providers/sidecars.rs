//! However a request ends, no process is left.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use threadkeep_providers::ProviderError::*;
use threadkeep_providers::{Cancel, Request};

use crate::plugin_support::*;
use crate::support::*;

/// Two sidecars, each with two helpers.
const WHOLE_TREE: usize = 6;

#[test]
fn after_success_with_chunks_out_of_order() {
    let plugins = Plugins::pair("");
    let handle = plugins.open("main").unwrap();
    assert_eq!(plugins.processes(), WHOLE_TREE);
    let reply = handle.stream(&hello(), |_| {}).unwrap();
    assert_eq!((&*reply.reasoning, &*reply.text), ("Hmm", "Tide tables"));
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_an_unused_handle_is_dropped() {
    let plugins = Plugins::pair("stall");
    drop(plugins.open("main").unwrap());
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_each_kind_of_failure() {
    for (mode, expected) in [
        ("v3", PluginProtocol),
        ("impostor", PluginProtocol),
        ("eager", PluginProtocol),
        ("junk", PluginProtocol),
        ("flood", PluginProtocol),
        ("crash", PluginCrashed),
        ("error", PluginFailed),
        ("gap", CutShort),
    ] {
        let plugins = Plugins::pair(mode);
        assert_eq!(plugins.open("main").and_then(|handle| handle.stream(&hello(), |_| {})), Err(expected), "{mode}");
        assert_eq!(plugins.processes(), 0, "{mode}");
    }
}

#[test]
fn after_a_missing_program() {
    let mut plugins = Plugins::pair("");
    plugins.edit("main", "reasonix-plugin.json", "/usr/bin/env", "${REASONIX_PLUGIN_ROOT}/missing");
    plugins.settings = approving_all(&plugins.providers);
    assert_eq!(plugins.open("main").err(), Some(PluginCrashed));
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_a_time_out() {
    let plugins = Plugins::pair("stall");
    let request = Request { idle_timeout: Duration::from_millis(50), ..hello() };
    assert_eq!(plugins.open("main").unwrap().stream(&request, |_| {}), Err(Stalled));
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_cancelling_a_plugin_that_ignores_it() {
    let plugins = Plugins::pair("stall");
    assert_eq!(plugins.open("main").unwrap().stream(&hello(), |_| plugins.cancel.cancel()), Err(Cancelled));
    assert_eq!(plugins.received("extension/provider/stream/cancel").len(), 1);
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_cancelling_during_the_handshake() {
    let plugins = Plugins::pair("mute");
    thread::scope(|scope| {
        let opening = scope.spawn(|| plugins.open("main").err());
        wait_until("both start", || plugins.started().len() == 2);
        plugins.cancel.cancel();
        assert_eq!(opening.join().unwrap(), Some(Cancelled));
    });
    assert_eq!(plugins.processes(), 0);
}

#[test]
fn after_shutdown_with_a_handle_still_held() {
    let plugins = Plugins::pair("stall");
    let handle = plugins.open("main").unwrap();
    plugins.providers.shutdown();
    assert_eq!(plugins.processes(), 0);
    assert_eq!(handle.stream(&hello(), |_| {}), Err(Cancelled));
    assert_eq!(plugins.open("main").err(), Some(Cancelled));
}

#[test]
fn after_the_app_is_killed() {
    const HOME_OF_VICTIM: &str = "THREADKEEP_TEST_PLUGIN_HOME";
    // The test runs itself again to play the app.
    if let Some(home) = std::env::var_os(HOME_OF_VICTIM) {
        let providers = providers_in(home.as_ref());
        let handle = providers.open(&approving_all(&providers), &model_of("main"), SESSION, &Cancel::default());
        handle.unwrap().stream(&hello(), |_| {}).unwrap();
        return;
    }

    let plugins = Plugins::pair("stall");
    let mut app = Command::new(std::env::current_exe().unwrap());
    app.args(["--exact", "sidecars::after_the_app_is_killed"]).env(HOME_OF_VICTIM, plugins.home.path());
    let mut app = app.stdout(Stdio::null()).spawn().unwrap();
    wait_until("the stream opens", || !plugins.received("extension/provider/stream/open").is_empty());
    assert_eq!(plugins.processes(), WHOLE_TREE);
    app.kill().unwrap();
    app.wait().unwrap();
    wait_until("the tree is gone", || plugins.processes() == 0);
}
