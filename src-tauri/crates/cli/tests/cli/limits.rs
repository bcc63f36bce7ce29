//! Past each limit in `docs/limits.md` the refusal is clear, in a process that is killed if it takes much memory or CPU.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use threadkeep_testbed::formats::{Format, chat};
use threadkeep_testbed::{Home, append, eventually, files};

use crate::process::{Rpc, after_shell, command, run};

/// Kilobytes of writable address space, stacks included, and seconds of CPU. Guards, far above what is needed.
const CAPS: &str = "ulimit -d 900000; ulimit -t 200; echo $$ > pid";
const MIB: usize = 1 << 20;

fn capped(home: &Home) -> Rpc {
    Rpc::spawn(&mut after_shell(home, CAPS, &["rpc"]))
}

#[track_caller]
fn assert_refusal(reply: Value, words: &str) {
    assert!(reply["error"]["message"].as_str().is_some_and(|message| message.contains(words)), "{reply}");
}

#[track_caller]
fn assert_fails(command: &mut Command, words: &str) {
    let output = command.output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
}

/// The causes of the problems after a sync, and the first conversation's texts.
fn synced(home: &Home) -> (Vec<Value>, Vec<Value>) {
    let mut rpc = capped(home);
    rpc.call("sync", json!({}));
    let target = rpc.call("list_sessions", json!({}))["sessions"][0]["target"].take();
    let each =
        |list: &Value, field| list.as_array().unwrap().iter().map(|it| it.pointer(field).unwrap().clone()).collect();
    let problems = each(&rpc.call("list_problems", json!({}))["problems"], "/cause");
    (problems, each(&rpc.call("history_page", json!({ "target": target }))["messages"], "/parts/0/text"))
}

#[test]
fn a_line_of_a_gigabyte_is_skipped() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["before"]);
    File::options().write(true).open(&session.path).unwrap().set_len(1 << 30).unwrap();
    append(&session.path, "\n");
    session.prompt("after");
    assert_eq!(json!(synced(&home)), json!([["record_too_large"], ["before", "About before", "after"]]));
}

#[test]
fn a_line_within_the_limit_takes_about_its_own_size() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["before"]);
    let mut rpc = capped(&home);
    let target = json!({ "target": session.target() });
    let mut peak = || {
        let bytes = rpc.call("get_session", target.clone())["bytes"].as_u64().unwrap() as usize;
        let pid = fs::read_to_string(home.path().join("pid")).unwrap();
        let status = fs::read_to_string(format!("/proc/{}/status", pid.trim())).unwrap();
        let kilobytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
        (bytes, kilobytes.parse::<usize>().unwrap() << 10)
    };
    let (_, before) = peak();
    // With escapes, which rule out borrowing the string from the line.
    let data = format!("{}\\/", "A".repeat(1022)).repeat(64 << 10);
    let image = r#"{"type":"image","source":{"media_type":"image/png","data":"DATA"}}"#.replace("DATA", &data);
    append(&session.path, &format!("{{\"type\":\"user\",\"uuid\":\"i\",\"message\":{{\"content\":[{image}]}}}}\n"));
    session.leaf = Some("i".into());
    session.reply("seen");
    let (bytes, after) = peak();
    assert!(bytes > 63 * MIB && after - before < 64 * MIB * 3 / 2, "{} MiB more", (after - before) / MIB);
}

#[test]
fn deep_nesting_and_endless_lists_cost_their_record() {
    let nest = r#"[{"content":"#.repeat(200_000) + "0" + &"}]".repeat(200_000);
    for content in [nest, format!("[{}{{}}]", "{},".repeat(4_000_000))] {
        let home = Home::default();
        let mut session = home.claude(1, "shop", &["before"]);
        append(&session.path, &format!("{{\"type\":\"user\",\"message\":{{\"content\":{content}}}}}\n"));
        session.prompt("after");
        assert_eq!(json!(synced(&home)), json!([["broken_record"], ["before", "About before", "after"]]));
    }
}

#[test]
fn a_reasonix_frame_that_claims_gigabytes_is_skipped() {
    let (home, format) = (Home::default(), Format::ReasonixFrames);
    format.save(home.path(), &[]);
    let frames = [b"RX4F\0\0\0\x01\xFF\xFF\xFF\xFFx".into(), format.bytes(&chat(&["after"]))].concat();
    fs::write(format.file(home.path()), frames).unwrap();
    assert_eq!(json!(synced(&home)), json!([["broken_record"], ["after"]]));
}

#[test]
fn a_compressed_file_is_unpacked_only_so_far() {
    let (home, format) = (Home::default(), Format::CodexLegacy);
    let [start, filler] = [format.bytes(&chat(&["before"])), vec![b'x'; 16 * MIB]];
    let [start, filler] = [start, filler].map(|bytes| zstd::bulk::compress(&bytes, 1).unwrap());
    let path = format.file(home.path()).with_extension("jsonl.zst");
    append(&path, "");
    // 16 GiB in about half a megabyte.
    fs::write(path, [start, filler.repeat(1024)].concat()).unwrap();
    assert_eq!(json!(synced(&home)), json!([["record_too_large"], ["before"]]));
}

#[test]
fn titles_queries_and_requests_say_what_the_limit_is() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let mut rpc = capped(&home);
    rpc.call("set_title", json!({ "target": target, "title": "题".repeat(500) }));
    rpc.call("search", json!({ "query": "word ".repeat(819) + "s" }));
    for size in [1, 4 * MIB] {
        let title = "题".repeat(500 + size);
        assert_refusal(rpc.reply("set_title", json!({ "target": target, "title": title })), "at most 500 characters");
        let query = "q".repeat(4096 + size);
        assert_refusal(rpc.reply("search", json!({ "query": query })), "4,096 bytes");
        assert_refusal(rpc.reply("search", json!({ "query": query, "regex": true })), "4,096 bytes");
        assert_refusal(rpc.reply("find_in_session", json!({ "target": target, "text": query })), "4,096 bytes");
    }
    let explosive = rpc.call("search", json!({ "query": r"((\w{1000}){1000}){1000}", "regex": true }));
    assert_eq!(explosive["invalidRegex"], true);

    for (line, words) in [("x".repeat(17 * MIB), "at most 16 MiB"), ("[".repeat(MIB), "not valid JSON")] {
        rpc.send_line(&line);
        assert_refusal(rpc.wait_for(|line| line.get("error").is_some()), words);
    }
    assert_eq!(rpc.call("get_session", json!({ "target": target }))["title"], "题".repeat(500));
}

#[test]
fn an_archive_that_expands_too_far_is_refused() {
    let home = Home::default();
    let mut writer = zip::ZipWriter::new(File::create_new(home.path().join("export.zip")).unwrap());
    writer.start_file("conversations.json", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(&vec![b' '; 4 * MIB]).unwrap();
    (0..1024).for_each(|n| writer.deep_copy_file("conversations.json", &format!("conversations-{n}.json")).unwrap());
    writer.finish().unwrap();
    assert_fails(&mut after_shell(&home, CAPS, &["import", "export.zip"]), "expands to far more than its size");
}

#[test]
fn a_plugin_whose_line_never_ends_is_stopped() {
    let home = Home::default();
    home.claude(1, "shop", &["Fix the cart total"]);
    let example = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples/plugin"));
    let manifest = example.iter().find(|file| file.ends_with("reasonix-plugin.json")).unwrap();
    let mut manifest: Value = serde_json::from_slice(&fs::read(manifest).unwrap()).unwrap();
    (manifest["runtime"]["command"], manifest["runtime"]["args"]) = (json!("/bin/cat"), json!(["/dev/zero"]));
    append(&home.library().join("plugins/example/reasonix-plugin.json"), &manifest.to_string());
    run(&home, &["model", "approve", manifest["name"].as_str().unwrap()]);
    run(&home, &["model", "use", "plugin/first-words/offline/five"]);
    assert_fails(&mut after_shell(&home, CAPS, &["title", "fix"]), "broke the plugin protocol");
}

/// The limits are those of a user namespace of the test's own, so no other process feels them.
#[test]
fn with_few_or_no_file_watches_conversations_and_settings_are_still_followed() {
    for (limit, allowed) in [("instances", 0), ("watches", 0), ("watches", 12)] {
        let home = Home::default();
        home.claude(1, "shop", &["one"]);
        let confined = |arguments: &[&str]| {
            let mut confined = Command::new("/usr/bin/unshare");
            let script = format!(r#"echo {allowed} > /proc/sys/user/max_inotify_{limit} && exec "$@""#);
            confined.args(["--user", "--map-root-user", "/bin/sh", "-c", &script, "sh"]).args(arguments);
            confined.env_clear().envs(command(&home, &[]).get_envs().map(|(name, value)| (name, value.unwrap())));
            confined
        };
        if !confined(&["/bin/true"]).status().is_ok_and(|status| status.success()) {
            return eprintln!("skipped: this system gives no user namespaces");
        }
        let mut rpc = Rpc::spawn(&mut confined(&[env!("CARGO_BIN_EXE_threadkeep"), "rpc"]));
        // Listing catches nothing up.
        let mut wait_for = |prompts: u64| {
            eventually(&format!("{prompts} prompts are listed with {allowed} {limit}"), || {
                let sessions = rpc.call("list_sessions", json!({}))["sessions"].take();
                let counts = sessions.as_array()?.iter().filter_map(|session| session["userMessages"].as_u64());
                (counts.sum::<u64>() == prompts).then_some(())
            })
        };
        wait_for(1);
        let mut later: Vec<_> = (2..22).map(|number| home.claude(number, &format!("p{number}"), &["new"])).collect();
        wait_for(21);
        later.last_mut().unwrap().prompt("appended");
        wait_for(22);
        Format::Claude.save(&home.path().join("disk"), &Format::Claude.texts(&chat(&["elsewhere"])));
        append(&home.library().join("config.toml"), "[[sources]]\nagent = 'claude-code'\npath = 'disk/.claude'\n");
        wait_for(23);
    }
}
