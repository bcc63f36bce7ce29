//! CommonMark, with no HTML of our own.

mod inert;

use std::io::{Result, Write};

use threadkeep_model::Part;

use crate::outline::{Page, Section};

pub struct Markdown<W>(pub W);

impl<W: Write> Page for Markdown<W> {
    fn begin(&mut self, title: &str, facts: &str) -> Result<()> {
        writeln!(self.0, "# {}\n\n{}", inert::label(title), inert::label(facts))
    }

    fn section(&mut self, section: Section, time: Option<&str>) -> Result<()> {
        writeln!(self.0, "\n## {}{}", section.label(), time.map(|time| format!(" · {time}")).unwrap_or_default())
    }

    fn prose(&mut self, markdown: &str) -> Result<()> {
        let markdown = markdown.trim_start_matches('\n').trim_end();
        if markdown.starts_with(char::is_whitespace) {
            // Shows nothing, and keeps indented text from continuing a list that came before.
            writeln!(self.0, "\n[//]: #")?;
        }
        match inert::prose(markdown) {
            Some(inert) => writeln!(self.0, "\n{inert}"),
            None => self.verbatim(markdown),
        }
    }

    fn verbatim(&mut self, text: &str) -> Result<()> {
        let fence = inert::fence_for(text);
        writeln!(self.0, "\n{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
    }

    fn reasoning(&mut self, markdown: &str) -> Result<()> {
        self.prose(&format!("> **Reasoning**\n>\n> {}", markdown.trim().replace('\n', "\n> ")))
    }

    fn tool(&mut self, name: &str, call: Option<&Part>, result: Option<&Part>) -> Result<()> {
        if let Some(call) = call {
            writeln!(self.0, "\n**Tool call:** {}", inert::label(name))?;
            if !call.text.is_empty() {
                self.verbatim(&call.text)?;
            }
        }
        let Some(result) = result else { return Ok(()) };
        let label = if result.is_error { "Error" } else { "Output" };
        if result.text.is_empty() {
            return writeln!(self.0, "\n**{label}:** no text");
        }
        writeln!(self.0, "\n**{label}:**")?;
        self.verbatim(&result.text)
    }

    fn image(&mut self, media_type: &str, _base64: &str) -> Result<()> {
        writeln!(self.0, "\n**Image:** {} (not included)", inert::label(media_type))
    }

    fn finish(&mut self) -> Result<()> {
        self.0.flush()
    }
}
