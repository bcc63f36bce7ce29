use base64::prelude::*;
use rand::SeedableRng;
use regex::Regex;
use sha2::{Digest, Sha256};
use threadkeep_model::api::ExportFormat::Html;
use threadkeep_model::{MessageKind, Part};

use crate::support::*;

#[test]
fn markdown_is_rendered_tools_are_folded_and_images_are_inline() {
    let images =
        [Part::image("image/png", "AAAA"), Part::image("image/png", "\"><b"), Part::image("text/html", "AAAA")];
    let messages = [
        message(MessageKind::Prompt, images),
        call("a", "Bash", &[("description", "List", false), ("command", "ls <dir>", false)]),
        result("a", "cart.rs"),
        reply("**Done**, see [docs](https://docs.test).\n\n| n |\n|--:|\n| 1 |"),
    ];
    let page = export(Html, "Cart", &messages);
    assert!(page.contains("<strong>Done</strong>, see <a href=\"https://docs.test\">docs</a>"));
    assert!(page.contains("<td class=\"right\">1</td>"));
    let (_, folded) = page.split_once("<details class=\"tool\">").unwrap();
    let (summary, content) = folded.split_once("</details>").unwrap().0.split_once("</summary>").unwrap();
    assert!(summary.contains("ls &lt;dir&gt;") && content.contains("cart.rs"));
    assert!(page.contains("src=\"data:image/png;base64,AAAA\""));
    assert_eq!((page.matches("<img").count(), page.matches("cannot be shown").count()), (1, 2));
}

#[test]
fn the_policy_comes_first_and_allows_only_the_pages_own_style_and_images() {
    let page = export(Html, "Cart", &[]);
    let (head, rest) = page.split_once("<style>").unwrap();
    let hash = BASE64_STANDARD.encode(Sha256::digest(rest.split_once("</style>").unwrap().0));
    assert!(
        head.contains(&format!("\"default-src 'none'; img-src data:; style-src 'sha256-{hash}'; base-uri 'none';"))
    );
}

#[test]
fn no_text_adds_a_tag_or_attribute_that_runs_or_loads_anything() {
    let tag = Regex::new("<[^>]*>").unwrap();
    let harmless = Regex::new(concat!(
        "^</?(body|html|header|main|footer|section|h[1-6]|time|div|p|pre|code|details|summary|b|span|em|strong|del|",
        "ul|ol|li|blockquote|table|thead|tbody|tr|th|td|br|hr|a|input)",
        r#"( (class|dir|start|title|type|disabled|checked)="[^"]*"| href="(https?://|mailto:)[^"]*")* ?/?>$"#
    ))
    .unwrap();
    let mut random = rand::rngs::StdRng::seed_from_u64(8);
    for _ in 0..1500 {
        let [title, text, tool, input, output] = std::array::from_fn(|_| tangle(&mut random));
        let parts = [Part::text(&text), Part::reasoning(&text), Part::image(&tool, &output)];
        let messages =
            [message(MessageKind::Reply, parts), call("a", &tool, &[("cmd", &input, false)]), result("a", &output)];
        let page = export(Html, &title, &messages);
        let (title, body) = page.split_once("<title>").unwrap().1.split_once("</title>\n</head>").unwrap();
        assert!(!title.contains('<') && !body.contains('\x1b'));
        tag.find_iter(body).for_each(|found| assert!(harmless.is_match(found.as_str()), "{found:?} in {body}"));
    }
}

#[test]
fn deeply_nested_markdown_is_written() {
    let page = export(Html, "t", &[reply(&format!("{}bottom", "> ".repeat(50_000)))]);
    assert!(page.contains("bottom"));
}
