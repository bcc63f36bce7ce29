//! Lets a huge record be read in about its own size.
//!
//! Parsing would hold a long string three times: in the record, in serde's buffer and in the message. So it is moved
//! out of the record beforehand, decoded where it lies, and handed over when [`Content`](super::json::Content) meets
//! the ticket left in its place.

use std::cell::RefCell;
use std::ops::Range;

use serde_json::value::RawValue;

use super::ids::hash;
use super::json::{self, Fields};

/// A smaller record is parsed as it is, which is faster. Debug builds come this way sooner, to keep tests small.
pub const HUGE_BYTES: usize = if cfg!(debug_assertions) { 256 << 10 } else { 16 << 20 };
/// Each move shifts the rest of the record, so only strings of this share of it are worth one.
const LEAST_SHARE: usize = 128;
const STEP_BYTES: usize = HUGE_BYTES / 64;
/// A pair of surrogate escapes is the longest thing that cannot be cut.
const LONGEST_ESCAPE: usize = 12;

/// Where a format keeps long strings, as keys joined by dots, with `#` for a list's items and `*` for any key.
///
/// The reader must take each of these as `Text` or `Content`, once. Anywhere else it would see only the ticket.
pub type Places = &'static [&'static str];

thread_local! {
    static MOVED: RefCell<Vec<(String, String)>> = const { RefCell::new(Vec::new()) };
}

/// Gives `take` a record as text, like [`json::decode`].
pub fn with_text<T>(record: Vec<u8>, places: Places, take: impl FnOnce(&str) -> T) -> T {
    if record.len() < HUGE_BYTES {
        return take(&json::decode(&record));
    }
    let text = json::decode_owned(record);
    let mut spans = Vec::new();
    if let Ok(whole) = serde_json::from_str::<&RawValue>(&text) {
        let places: Vec<Vec<&str>> = places.iter().map(|place| place.split('.').collect()).collect();
        find(&text, whole.get(), places.iter().map(Vec::as_slice).collect(), &mut spans);
    }
    let _release = Release(MOVED.with_borrow(Vec::len));
    let mut record = text.into_bytes();
    for span in spans.into_iter().rev() {
        let string = unescape(move_out(&mut record, span.clone()));
        // Equal records must stay equal, and unequal ones unequal.
        let ticket = format!("{:016x}", hash(&string));
        record.splice(span.start..span.start, format!("\\u0000{ticket}").into_bytes());
        MOVED.with_borrow_mut(|moved| moved.push((ticket, string)));
    }
    take(&json::decode(&record))
}

/// The string for which `text` is the ticket.
pub fn redeem(text: &str) -> Option<String> {
    let ticket = text.strip_prefix('\0')?;
    MOVED.with_borrow_mut(|moved| Some(moved.remove(moved.iter().rposition(|(known, _)| known == ticket)?).1))
}

/// Drops the strings that the reader did not ask for.
struct Release(usize);

impl Drop for Release {
    fn drop(&mut self) {
        MOVED.with_borrow_mut(|moved| moved.truncate(self.0));
    }
}

/// Adds the insides of the long strings that `value` has at `places`, in order.
fn find(record: &str, value: &str, places: Vec<&[&str]>, spans: &mut Vec<Range<usize>>) {
    if places.is_empty() || value.len() < record.len() / LEAST_SHARE {
        return;
    }
    let below = |fits: &dyn Fn(&str) -> bool| {
        places.iter().filter_map(|place| place.split_first()).filter(|(step, _)| fits(step)).map(|it| it.1).collect()
    };
    if value.starts_with('"') && places.iter().any(|place| place.is_empty()) {
        let start = value.as_ptr().addr() - record.as_ptr().addr();
        spans.push(start + 1..start + value.len() - 1);
    } else if value.starts_with('[') {
        for item in serde_json::from_str::<Vec<&RawValue>>(value).unwrap_or_default() {
            find(record, item.get(), below(&|step| step == "#"), spans);
        }
    } else if value.starts_with('{') {
        for (key, field) in serde_json::from_str::<Fields<&RawValue>>(value).into_iter().flat_map(|fields| fields.0) {
            find(record, field.get(), below(&|step| step == "*" || step == key), spans);
        }
    }
}

/// The record shrinks as the copy fills, and memory that was never written to costs nothing.
fn move_out(record: &mut Vec<u8>, span: Range<usize>) -> Vec<u8> {
    let mut moved = vec![0; span.len()];
    let step = (record.len() / 32).max(STEP_BYTES);
    for (index, piece) in moved.chunks_mut(step).enumerate().rev() {
        let start = span.start + index * step;
        piece.copy_from_slice(&record[start..][..piece.len()]);
        record.drain(start..start + piece.len());
        record.shrink_to_fit();
    }
    moved
}

/// Decodes the inside of a valid JSON string in place, a piece at a time. A piece that is cut badly does not parse.
fn unescape(mut bytes: Vec<u8>) -> String {
    let (mut read, mut written) = (0, 0);
    let decoded = |piece: &[u8]| serde_json::from_slice::<String>(&[b"\"", piece, b"\""].concat()).ok();
    while read < bytes.len() {
        let mut ends = (0..=LONGEST_ESCAPE).map(|more| bytes.len().min(read + STEP_BYTES + more));
        let found = ends.find_map(|end| Some((end, decoded(&bytes[read..end])?)));
        let (end, piece) = found.expect("the record was valid JSON");
        bytes[written..][..piece.len()].copy_from_slice(piece.as_bytes());
        (read, written) = (end, written + piece.len());
    }
    bytes.truncate(written);
    bytes.shrink_to_fit();
    json::lossy(bytes)
}
