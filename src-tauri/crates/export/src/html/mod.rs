//! One self-contained page: no script, and nothing to fetch.

mod prose;

use std::io::{Result, Write};
use std::sync::LazyLock;

use base64::prelude::*;
use pulldown_cmark_escape::{IoWriter, escape_html_body_text};
use regex::Regex;
use sha2::{Digest, Sha256};
use threadkeep_model::{Part, Role};

use crate::outline::{Page, Section};

const STYLE: &str = include_str!("style.css");
const IMAGE_TYPES: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];

static BASE64: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[A-Za-z0-9+/=\r\n]+$").expect("a valid pattern"));

pub struct Html<W> {
    out: W,
    speaker: Option<Role>,
}

impl<W: Write> Html<W> {
    pub fn new(out: W) -> Self {
        Self { out, speaker: None }
    }

    fn markup(&mut self, ours: &str) -> Result<()> {
        self.out.write_all(ours.as_bytes())
    }

    /// The one way by which untrusted text other than Markdown gets into the page.
    fn text(&mut self, before: &str, untrusted: &str, after: &str) -> Result<()> {
        self.markup(before)?;
        escape_html_body_text(IoWriter(&mut self.out), untrusted)?;
        self.markup(after)
    }

    fn end_section(&mut self) -> Result<()> {
        self.speaker.take().map_or(Ok(()), |_| self.markup("</section>\n"))
    }
}

impl<W: Write> Page for Html<W> {
    fn begin(&mut self, title: &str, facts: &str) -> Result<()> {
        // Browsers hash the style with its line endings normalised.
        let style = STYLE.replace('\r', "");
        let hash = BASE64_STANDARD.encode(Sha256::digest(&style));
        write!(
            self.out,
            "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; \
             style-src 'sha256-{hash}'; base-uri 'none'; form-action 'none'\">\n\
             <meta http-equiv=\"x-dns-prefetch-control\" content=\"off\">\n\
             <meta name=\"referrer\" content=\"no-referrer\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <style>{style}</style>\n"
        )?;
        self.text("<title>", title, "</title>\n</head>\n<body>\n")?;
        self.text("<header>\n<h1 dir=\"auto\">", title, "</h1>\n")?;
        self.text("<p>", facts, "</p>\n</header>\n<main>\n")
    }

    fn section(&mut self, section: Section, time: Option<&str>) -> Result<()> {
        self.end_section()?;
        let role = *self.speaker.insert(section.kind.role());
        let rewound = if section.rewound { " rewound" } else { "" };
        let time = time.map(|time| format!(" <time>{time}</time>")).unwrap_or_default();
        writeln!(self.out, "<section class=\"{role}{rewound}\">\n<h2>{}{time}</h2>", section.label())
    }

    fn prose(&mut self, markdown: &str) -> Result<()> {
        let html = prose::render(markdown, self.speaker == Some(Role::User));
        writeln!(self.out, "<div class=\"prose\" dir=\"auto\">{html}</div>")
    }

    fn verbatim(&mut self, text: &str) -> Result<()> {
        self.text("<pre>\n", text.trim_end(), "</pre>\n")
    }

    fn reasoning(&mut self, markdown: &str) -> Result<()> {
        self.markup("<details class=\"reasoning\"><summary><b>Reasoning</b></summary>\n")?;
        self.prose(markdown)?;
        self.markup("</details>\n")
    }

    fn tool(&mut self, name: &str, call: Option<&Part>, result: Option<&Part>) -> Result<()> {
        self.text("<details class=\"tool\"><summary><b>", name, "</b> ")?;
        self.text("<span>", &call.map(Part::call_summary).unwrap_or_default(), "</span>")?;
        let failed = result.is_some_and(|result| result.is_error);
        self.markup(if failed { " <em>failed</em></summary>\n" } else { "</summary>\n" })?;
        for part in [call, result].into_iter().flatten().filter(|part| !part.text.is_empty()) {
            self.verbatim(&part.text)?;
        }
        self.markup("</details>\n")
    }

    fn image(&mut self, media_type: &str, base64: &str) -> Result<()> {
        if IMAGE_TYPES.contains(&media_type) && BASE64.is_match(base64) {
            writeln!(self.out, "<img alt=\"Image in the conversation\" src=\"data:{media_type};base64,{base64}\">")
        } else {
            self.text("<p class=\"note\">An image that cannot be shown: ", media_type, "</p>\n")
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.end_section()?;
        self.markup("</main>\n<footer>Exported with Threadkeep</footer>\n</body>\n</html>\n")?;
        self.out.flush()
    }
}
