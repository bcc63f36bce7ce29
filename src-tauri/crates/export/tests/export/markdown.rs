use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rand::SeedableRng;
use threadkeep_model::api::ExportFormat::Markdown;
use threadkeep_model::api::{ExportOptions, ToolDetail};
use threadkeep_model::{MessageKind, Part};

use crate::support::*;

#[test]
fn a_conversation_reads_in_order_with_each_result_under_its_call() {
    let messages = [
        message(MessageKind::Context, [Part::text("injected")]),
        message(MessageKind::Prompt, [Part::text("Why is it *slow*?"), Part::image("image/png", "AAAA")]),
        message(MessageKind::Reply, [Part::reasoning("Look first.\nThen fix.")]),
        call("a", "Bash", &[("command", "ls", false)]),
        call("b", "Read", &[("path", "cart.rs", false)]),
        result("a", "\x1b[32mcart.rs\x1b[0m\r\n"),
        result("b", "```\ncode\n```"),
        reply("Use `Vec<u8>`, as in [the docs](https://docs.test) and [here](src/cart.rs:3)."),
    ];
    let expected = "\
# Slow \\*cart\\*\n\nClaude Code · /work/shop · 2023-11-14 22:13 UTC\n\n\
## User · 2023-11-14 22:13\n\nWhy is it *slow*?\n\n**Image:** image/png (not included)\n\n\
## Assistant · 2023-11-14 22:13\n\n> **Reasoning**\n>\n> Look first.\n> Then fix.\n\n\
**Tool call:** Bash\n\n```\ncommand: ls\n```\n\n**Output:**\n\n```\ncart.rs\n```\n\n\
**Tool call:** Read\n\n```\npath: cart.rs\n```\n\n**Output:**\n\n````\n```\ncode\n```\n````\n\n\
Use `Vec<u8>`, as in [the docs](https://docs.test) and [here](src/cart.rs:3).\n";
    assert_eq!(export(Markdown, "Slow *cart*", &messages), expected);
}

#[test]
fn options_leave_out_output_calls_and_reasoning() {
    let thought = message(MessageKind::Reply, [Part::reasoning("pondering")]);
    let messages = [thought, call("a", "Bash", &[]), result("a", "printed"), reply("answer")];
    let shown = |tools, reasoning| {
        let options = ExportOptions { tools: Some(tools), reasoning: Some(reasoning), ..Default::default() };
        let (document, _) = export_with(Markdown, options, "t", &messages);
        ["pondering", "Bash", "printed", "answer"].map(|word| document.contains(word))
    };
    assert_eq!(shown(ToolDetail::Full, false), [false, true, true, true]);
    assert_eq!(shown(ToolDetail::Calls, true), [true, true, false, true]);
    assert_eq!(shown(ToolDetail::None, false), [false, false, false, true]);
}

#[test]
fn markup_is_escaped_outside_code_only_and_a_cut_fence_is_closed() {
    let document = export(Markdown, "t", &[reply("<b>a</b> < ![p](https://host.test/p)\n\n```html\n<b>![q]")]);
    assert!(
        document.ends_with("&lt;b>a&lt;/b> < !\\[p](https://host.test/p)\n\n```html\n<b>![q]\n```\n"),
        "{document}"
    );
}

#[test]
fn no_text_yields_html_an_image_or_a_script_link_nor_moves_tool_text_out_of_its_fence() {
    let mut random = rand::rngs::StdRng::seed_from_u64(8);
    for _ in 0..4000 {
        let [title, first, second, thought, tool, output] = std::array::from_fn(|_| tangle(&mut random));
        let output = format!("begin{output}end");
        let parts = [Part::text(first), Part::text(second), Part::reasoning(thought)];
        let messages = [message(MessageKind::Reply, parts), call("a", &tool, &[]), result("a", &output)];
        let document = export(Markdown, &title, &messages);
        for dialect in [Options::empty(), Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES] {
            let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new_ext(&document, dialect)).collect();
            let is_live = |event: &Event| match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("javascript:"),
                _ => false,
            };
            assert!(!events.iter().any(is_live), "{document:?}");
            let [.., Event::Text(fenced), Event::End(TagEnd::CodeBlock)] = &events[..] else { panic!("{document:?}") };
            assert_eq!(fenced.trim_end(), threadkeep_export::readable(&output), "{document:?}");
        }
    }
}

#[test]
fn every_control_is_dropped_wherever_it_stands_and_no_other_character_is() {
    for character in '\0'..='\u{3000}' {
        let is_dropped = threadkeep_model::text::is_disruptive(character) && !matches!(character, '\n' | '\t');
        let outputs = [format!("x{character}"), format!("{character} {}", "x".repeat(70))];
        let page = export(Markdown, "", &outputs.map(|output| result("a", &output)));
        assert_eq!(page.matches(character).count() >= 2, !is_dropped, "{character:?}");
        assert!(!is_dropped || !page.contains(character), "{character:?}");
    }
}
