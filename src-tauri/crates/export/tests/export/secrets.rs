use jiff::tz::TimeZone;
use threadkeep_export::{file_stem, masked_title, secrets};
use threadkeep_model::api::{ExportFormat, ExportOptions};

use crate::support::*;

fn masked(text: &str) -> String {
    let mut text = text.to_owned();
    secrets::mask(&mut text);
    text
}

#[test]
fn vendor_keys_are_masked_wherever_they_stand() {
    let prefixes = ["sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "glpat-", "AIza", "xoxb-1", "sk_live_"];
    let mut keys = prefixes.map(|prefix| key(prefix, 36)).to_vec();
    keys.extend([key("AKIA", 16).to_uppercase(), [key("eyJ", 20), key("eyJ", 30), key("", 40)].join(".")]);
    for key in keys {
        for around in ["{}", "use {} now", "密钥是{}。", r#""line\n{}""#, "?k={}&x=1", "API_KEY={}"] {
            assert_eq!(masked(&around.replace("{}", &key)), around.replace("{}", secrets::MASK));
        }
    }
}

#[test]
fn passwords_and_tokens_are_masked_by_their_names() {
    let token = key("", 24);
    for (around, secret) in [
        ("postgres://app:{}@db.test/shop", "p@ss-w0rd"),
        ("redis://:{}@127.0.0.1", "opensesame"),
        ("export DB_PASSWORD={} && run", "correct&horse"),
        ("password: {}\nuser: app", "hunter22"),
        (r#"{"password": "{}", "user": "app"}"#, r#"tr\"icky"#),
        (r#"{\"client_secret\":\"{}\"}"#, &token),
        ("Server=db;Password={};Pooling=true", "Summer2024"),
        ("login --password {} app", "hunter22"),
        ("passphrase = '{}'", "correct horse battery staple"),
        ("const apiKey = '{}';", &token),
        ("aws_secret_access_key = {}", &format!("{token}/K+x")),
        ("-H 'Authorization: Bearer {}'", &token),
        ("/cb?access_token={}&state=1", &token),
    ] {
        assert_eq!(masked(&around.replace("{}", secret)), around.replace("{}", secrets::MASK));
    }
}

#[test]
fn private_keys_are_masked_also_when_escaped_numbered_or_cut_short() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    let line = key("", 64);
    for gap in ["\n", "\r\n", "\\n", "\n    12\t", "\n+", " "] {
        let block = [&begin, &line, &line, "Zz==", &end].join(gap);
        assert_eq!(masked(&format!("before {block} after")), "before [masked] after");
    }
    assert_eq!(masked(&format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}\n{end}")), "[masked]");
    assert_eq!(masked(&format!("{begin}\n{line}\n(cut here)")), "[masked]\n(cut here)");
    let mention = format!("It starts with {begin} and ends with {end}.");
    assert_eq!(masked(&mention), mention);
}

#[test]
fn code_prose_and_placeholders_are_left_alone() {
    for text in [
        "password: String,",
        "password = getpass.getpass()",
        "let token = self.oauth2_refresh_token;",
        "password=args.password1, token=tokens[0]",
        r#""password": "Enter your password", "newPassword": "required""#,
        "DB_PASSWORD=$DB_PASSWORD API_KEY=${OPENAI_API_KEY_2024} PASSWORD=<yours>",
        "OPENAI_API_KEY=sk-proj-xxxxxxxxxxxxxxxxxxxx",
        "if password == other_value1 { max_token = 4096 }",
        "cache_key = 'a1b2c3d4e5f6a7b8c9d0e1f2' public_key: a1b2c3d4e5f6a7b8c9d0e1f2",
        "private_key: /etc/ssl/private/server2024.key",
        "postgres://user:password@localhost:5432/db http://localhost:3000/@me git@host.test:a/b",
        "the risk-assessment-framework-for-2024-planning and sk-admin-panel-styles-sheet",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, the bearer of news",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn every_format_masks_and_counts_unless_told_not_to() {
    let secret = key("ghp_", 36);
    let coloured = secret.replace("ghp_", "\x1b[31mghp_\x1b[0m");
    let messages = [reply(&secret), call("a", "Bash", &[("command", &secret, false)]), result("a", &coloured)];
    for &format in ExportFormat::ALL {
        let (document, count) = export_with(format, ExportOptions::default(), &secret, &messages);
        assert_eq!((document.contains("a1B2"), count), (false, 4), "{document}");
        let options = ExportOptions { mask_secrets: Some(false), ..Default::default() };
        let (document, count) = export_with(format, options, &secret, &messages);
        assert_eq!((document.contains(&secret), count), (true, 0));
    }
}

#[test]
fn a_title_or_excerpt_that_holds_only_part_of_a_secret_is_masked() {
    let mut cut = session("Connect to mysql://app:hunt…");
    cut.preview = "Connect to\n\nmysql://app:hunter22@db.test now".into();
    assert_eq!(masked_title(&cut), ("Connect to mysql://app:[masked]…".into(), 1));
    let text = format!("{} tail", key("ghp_", 36));
    assert_eq!(secrets::masked_excerpt(&text, 30..text.len()).0, "[masked] tail");
}

#[test]
fn file_names_are_plain_on_every_platform_and_hold_no_secret() {
    let stem = |title: &str| file_stem(&session(title), ExportOptions::default(), &TimeZone::UTC);
    assert_eq!(stem("../..\\CON: $(rm) *?<|>\u{202E}\x1b. "), "2023-11-14-CON-rm");
    assert_eq!(stem("修复 हिन्दी café"), "2023-11-14-修复-हिन्दी-café");
    assert_eq!(stem(&format!("Use {}", key("ghp_", 36))), "2023-11-14-Use-masked");
    assert_eq!(stem("..."), "2023-11-14");
    assert!(stem(&"长".repeat(500)).len() < 120);
}
