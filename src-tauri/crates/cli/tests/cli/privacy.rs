//! The library is the user's alone, and its log holds no conversation text or keys.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use threadkeep_mock_model::{MockModel, Reply};
use threadkeep_testbed::{Home, append, files};

use crate::process::{Rpc, after_shell, attempt, command, run};

#[test]
fn the_library_is_private_whatever_the_umask() {
    let home = Home::default();
    home.claude(1, "shop", &["one"]);
    std::fs::create_dir(home.library()).unwrap();
    std::fs::set_permissions(home.library(), std::fs::Permissions::from_mode(0o777)).unwrap();
    let mut rpc = Rpc::spawn(&mut after_shell(&home, "umask 0", &["rpc"]));
    rpc.call("sync", json!({}));
    assert!(rpc.finish());
    std::fs::write(home.library().join("library.sqlite"), "not a database").unwrap();
    assert!(after_shell(&home, "umask 0", &["recover"]).output().unwrap().status.success());

    for name in ["", "library.sqlite", "vault", "backup", "backup/backup.sqlite", "damaged", "logs", "locks"] {
        assert_eq!(home.library().join(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[test]
fn the_log_holds_no_text_or_key_after_every_kind_of_failure() {
    let (home, server) = (Home::default(), MockModel::start());
    let mut session = home.claude(1, "shop", &["zqprompt"]);
    session.rename("zqtitle");
    append(&session.path, "{\"type\":\"user\",\"message\":\"zqwrongtype\",\"uuid\":[\"zqwrongtype\"]}\n{\"zqtorn\n");
    session.turn("again", "zqreply");
    let (config, target) = (home.library().join("config.toml"), json!(session.target()));
    let provider = format!("name = 'mock'\nkind = 'openai'\nbase_url = '{}'\napi_key_env = 'KEY'", server.base_url());
    append(&config, &format!("default_model = 'mock/small'\n[[providers]]\n{provider}\nmodels = ['small']\n"));
    append(&home.path().join("broken.json"), r#"[{"role":"user","content":{"zqimport":"zqimport"}}, "zqimport" zq"#);

    let mut rpc = Rpc::spawn(command(&home, &["rpc"]).env("KEY", "sk-zqkey"));
    rpc.call("sync", json!({}));
    server.push(Reply::status(401, r#"{"error":{"message":"sk-zqkey may not read zqprompt"}}"#));
    assert!(rpc.reply("generate_title", json!({ "target": target }))["error"].is_object());
    assert_eq!(server.requests().len(), 1);
    rpc.reply("import", json!({ "path": home.path().join("broken.json") }));
    rpc.reply("search", json!({ "query": "zqquery(", "regex": true, "cursor": "zqcursor" }));
    rpc.reply("set_title", json!({ "target": target, "title": ["zqparameter"] }));
    rpc.send_line("zqline");
    assert!(rpc.finish());

    let settings = std::fs::read_to_string(&config).unwrap();
    std::fs::write(&config, "api_key = sk-zqpasted\n").unwrap();
    assert!(!attempt(&home, &["list"]).status.success());
    std::fs::write(&config, settings).unwrap();
    // Text where a parser expects something else is what its errors like to quote.
    let db = rusqlite::Connection::open(home.library().join("library.sqlite")).unwrap();
    std::fs::remove_dir_all(home.library().join("index")).unwrap();
    for damage in [
        "UPDATE events SET payload = '\"zqtitle\"' WHERE payload NOT NULL",
        "UPDATE sessions SET lifecycle = 'zqprompt'",
    ] {
        db.execute(damage, []).unwrap();
        [&["sync"][..], &["show", "zqtitle"], &["turns", "zqtitle"], &["check"]]
            .iter()
            .for_each(|it| drop(attempt(&home, it)));
    }
    drop(db);
    std::fs::write(home.library().join("library.sqlite"), "zqprompt ".repeat(1000)).unwrap();
    assert!(!attempt(&home, &["list"]).status.success());
    run(&home, &["recover"]);

    let log: String =
        files(&home.library().join("logs")).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(log.lines().count() >= 5 && !log.contains("zq"), "{log}");
}
