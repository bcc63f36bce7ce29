use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::Facts;

/// The years 2000 to 2099. Outside them lie zero values and unset clocks.
const PLAUSIBLE_MILLISECONDS: Range<i64> = 946_684_800_000..4_102_444_800_000;

/// Unix milliseconds from ISO 8601 text, Unix seconds or Unix milliseconds. Anything else is no time.
#[derive(Default, Clone, Copy)]
pub struct Time(pub Option<i64>);

impl Time {
    pub fn parse(text: &str) -> Self {
        let from_number = || {
            let number: f64 = text.parse().ok()?;
            Some(if number < 1e11 { number * 1000.0 } else { number } as i64)
        };
        let instant = text.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
        let milliseconds = instant.ok().map(Timestamp::as_millisecond).or_else(from_number);
        Self(milliseconds.filter(|time| PLAUSIBLE_MILLISECONDS.contains(time)))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self::parse(raw.get().trim_matches('"')))
    }
}

/// The first and last time in a transcript.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub first: Option<i64>,
    pub last: Option<i64>,
}

impl Span {
    pub fn include(&mut self, time: Option<i64>) {
        self.first = self.first.or(time);
        self.last = time.or(self.last);
    }

    pub fn apply(self, facts: &mut Facts) {
        facts.created_at = self.first.or(facts.created_at);
        facts.updated_at = self.last.or(facts.updated_at).or(facts.created_at);
    }
}
