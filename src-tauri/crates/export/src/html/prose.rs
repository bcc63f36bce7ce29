//! A message's Markdown as HTML in which every tag is ours or the renderer's.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, html};

use crate::untrusted::is_web_link;

const DIALECT: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// `keeps_lines` is for what a person typed, whose line breaks are meant.
pub fn render(markdown: &str, keeps_lines: bool) -> String {
    // For each open link or image, the event that closes it.
    let mut closings: Vec<Event> = Vec::new();
    let events = Parser::new_ext(markdown, DIALECT).map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::SoftBreak if keeps_lines => Event::HardBreak,
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            if link_type == LinkType::Email || is_web_link(&dest_url) {
                closings.push(Event::End(TagEnd::Link));
                return Event::Start(Tag::Link { link_type, dest_url, title, id });
            }
            let is_shown = link_type == LinkType::Autolink;
            closings.push(Event::Text(if is_shown { "".into() } else { format!(" ({dest_url})").into() }));
            Event::Text("".into())
        }
        Event::Start(Tag::Image { dest_url, .. }) => {
            let address = if dest_url.starts_with("data:") { "embedded" } else { &dest_url };
            closings.push(Event::Text(format!("] ({address})").into()));
            Event::Text("[Image: ".into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => closings.pop().unwrap_or(Event::Text("".into())),
        event => event,
    });
    let mut rendered = String::with_capacity(markdown.len() * 3 / 2);
    html::push_html(&mut rendered, events);
    // The page's policy forbids style attributes, which is how the renderer aligns table cells.
    ["th", "td"].iter().fold(rendered, |rendered, cell| {
        rendered.replace(&format!("<{cell} style=\"text-align: "), &format!("<{cell} class=\""))
    })
}
