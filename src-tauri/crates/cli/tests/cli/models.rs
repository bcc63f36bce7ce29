use std::path::Path;

use serde_json::json;
use threadkeep_mock_model::{Gate, MockModel, Reply};
use threadkeep_testbed::{Home, append, eventually, files};

use crate::process::{Rpc, command, refusal, run};

fn serve(home: &Home) -> MockModel {
    let server = MockModel::start();
    let provider = format!(
        "name = 'mock'\nkind = 'openai'\nbase_url = '{}'\nmodels = ['m']\napi_key_env = 'KEY'",
        server.base_url()
    );
    append(&home.library().join("config.toml"), &format!("default_model = 'mock/m'\n[[providers]]\n{provider}\n"));
    server
}

fn rpc_with_key(home: &Home) -> Rpc {
    Rpc::spawn(command(home, &["rpc"]).env("KEY", "sk-zqkey"))
}

#[test]
fn other_calls_proceed_while_a_title_is_generated_and_a_providers_words_reach_no_reply_or_log() {
    let home = Home::default();
    let (server, gate, target) = (serve(&home), Gate::default(), home.claude(1, "shop", &["one"]).target());
    assert!(refusal(&home, &["title", "one"]).contains("variable"));
    let mut rpc = rpc_with_key(&home);
    server.push(Reply::new().hold(&gate).text("Named"));
    let titling = rpc.send("generate_title", json!({ "target": target }));
    server.wait_for_requests(1);
    assert_eq!(rpc.call("get_session", json!({ "target": target }))["title"], "one");
    gate.release();
    assert_eq!(rpc.reply_to(titling)["result"]["title"], "Named");

    server.push(Reply::status(401, "zqbody: sk-zqkey is wrong, see /srv/zqpath"));
    let reply = rpc.reply("generate_title", json!({ "target": target }));
    assert!(
        reply["error"]["data"]["sessionCode"] == "provider_unavailable" && !reply.to_string().contains("zq"),
        "{reply}"
    );
    assert!(rpc.finish() && ["zqbody", "zqkey"].iter().all(|word| home.traces_of(word).is_empty()));
}

#[test]
fn a_reply_streams_as_notifications_and_a_crash_or_an_exit_closes_its_turn_as_interrupted() {
    for crashes in [true, false] {
        let home = Home::default();
        let (server, mut rpc) = (serve(&home), rpc_with_key(&home));
        server.push(Reply::new().text("zqpartial").hold(&Gate::default()));
        let target = json!({ "target": rpc.call("new_chat", json!({}))["target"] });
        rpc.call("send_message", json!({ "target": target["target"], "text": "ask" }));
        assert_eq!(rpc.wait_for(|line| line["method"] == "chat_delta")["params"]["text"], "zqpartial");
        if crashes {
            let db = rusqlite::Connection::open(home.library().join("library.sqlite")).unwrap();
            eventually("it is saved", || db.query_row("SELECT 1 FROM replies WHERE text != ''", [], |_| Ok(())).ok());
            drop(rpc);
        } else {
            assert!(rpc.finish());
        }

        let mut rpc = Rpc::start(&home);
        assert_eq!(rpc.call("list_turns", target.clone())["turns"][0]["status"], "interrupted");
        assert_eq!(rpc.call("history_page", target)["messages"][1]["parts"][0]["text"], "zqpartial");
        run(&home, &["check"]);
    }
}

#[test]
fn the_example_plugin_titles_a_conversation_only_once_approved() {
    let home = Home::default();
    home.claude(1, "shop", &["Fix the cart total"]);
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples/plugin")) {
        let installed = home.library().join("plugins/example").join(file.file_name().unwrap());
        std::fs::create_dir_all(installed.parent().unwrap()).unwrap();
        std::fs::copy(file, installed).unwrap();
    }
    let settings = crate::process::run_json(&home, &["model", "list"]);
    run(&home, &["model", "use", settings["models"][0]["model"].as_str().unwrap()]);
    assert!(refusal(&home, &["title", "fix"]).contains("Approve"));

    run(&home, &["model", "approve", settings["plugins"][0]["name"].as_str().unwrap()]);
    let output = command(&home, &["title", "fix"]).env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(crate::process::sessions(&home)[0]["titleOrigin"], "requested");
}
