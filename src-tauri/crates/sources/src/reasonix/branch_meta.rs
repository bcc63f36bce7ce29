//! The `<name>.jsonl.meta` record beside a legacy session.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use threadkeep_model::TitleOrigin;

use crate::SourceTitle;
use crate::reading::json::Fields;

pub(super) const TITLE: &str = "custom_title";
pub(super) const TOKEN: &str = "title_revision";

/// Keeps every field, known or not, in its order and as it was written.
#[derive(Debug, Clone, Default)]
pub struct BranchMeta(Vec<(String, Box<RawValue>)>);

impl BranchMeta {
    /// The sidecar of the session whose transcript is `<name>.jsonl`.
    pub fn path_for(transcript: &Path) -> PathBuf {
        transcript.with_added_extension("meta")
    }

    /// `None` when the field is absent or of another type.
    pub fn get<T: DeserializeOwned>(&self, field: &str) -> Option<T> {
        serde_json::from_str(self.0.iter().rfind(|(name, _)| name == field)?.1.get()).ok()
    }

    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.set_raw(field, &serde_json::value::to_raw_value(&value.into()).unwrap_or_default());
    }

    pub fn title(&self) -> Option<String> {
        self.get(TITLE)
    }

    pub fn token(&self) -> Option<String> {
        self.text(TOKEN)
    }

    pub(super) fn text(&self, field: &str) -> Option<String> {
        self.get::<String>(field).filter(|text| !text.trim().is_empty())
    }

    /// The title that Reasonix shows. `listed` is the one in a file that several sessions share.
    pub(super) fn shown_title(&self, listed: Option<SourceTitle>) -> Option<SourceTitle> {
        let titled = |origin| move |text| SourceTitle { text, origin };
        let topic = || self.text("topic_title").map(titled(TitleOrigin::Unknown));
        let cleared = || self.title().map(|_| String::new()).map(titled(TitleOrigin::Manual));
        self.text(TITLE).map(titled(TitleOrigin::Manual)).or(listed).or_else(topic).or_else(cleared)
    }

    /// An automatic copy made when two writers disagreed.
    pub(super) fn is_conflict_copy(&self) -> bool {
        self.get("recovered") == Some(true)
            || self.text("recovery_digest").is_some()
            || self.text("version_kind").is_some_and(|kind| kind == "recovery")
    }

    /// Takes every field of `other` but its title and token.
    pub(super) fn overlay(&mut self, other: &Self) {
        let untitled = other.0.iter().filter(|(name, _)| name != TITLE && name != TOKEN);
        untitled.for_each(|(name, value)| self.set_raw(name, value));
    }

    /// Laid out as Reasonix does it.
    pub(super) fn to_json(&self) -> String {
        let fields: Vec<_> =
            self.0.iter().map(|(name, value)| format!("  {}: {value}", Value::from(&**name))).collect();
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }

    fn set_raw(&mut self, field: &str, value: &RawValue) {
        match self.0.iter_mut().rfind(|(name, _)| name == field) {
            Some((_, known)) => *known = value.to_owned(),
            None => self.0.push((field.to_owned(), value.to_owned())),
        }
    }
}

impl<'de> Deserialize<'de> for BranchMeta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Fields::deserialize(deserializer).map(|fields| Self(fields.0))
    }
}
