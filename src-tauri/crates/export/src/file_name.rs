use std::sync::LazyLock;

use jiff::tz::TimeZone;
use regex::Regex;
use threadkeep_model::api::{ExportOptions, SessionSummary};
use threadkeep_model::text;

use crate::heading::{Heading, local_time};

/// Leaves room for a folder within the 260 characters of a Windows path.
const TITLE_BYTES: usize = 100;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{M}\p{N}_]+").expect("a valid pattern"));

/// A file name without its extension, such as `2026-03-14-Fix-the-cart`. It needs no quoting in any shell, and the
/// date in front keeps it from being a Windows device such as `CON`.
pub fn file_stem(session: &SessionSummary, options: ExportOptions, zone: &TimeZone) -> String {
    let (heading, _) = Heading::of(session, options.mask_secrets != Some(false));
    let title = WORD.find_iter(&heading.title).map(|word| word.as_str()).collect::<Vec<_>>().join("-");
    let date = local_time(session.created_at, zone, "%Y-%m-%d");
    let stem = format!("{}-{}", date.as_deref().unwrap_or("undated"), text::head(&title, TITLE_BYTES));
    stem.trim_end_matches('-').to_owned()
}
