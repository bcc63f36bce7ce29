//! Finds the whole records in a line that is not exactly one record.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::json::BYTE_ORDER_MARK;

#[derive(Default)]
pub struct Salvage {
    pub records: Vec<Range<usize>>,
    /// Something other than records and white space was there.
    pub is_damaged: bool,
}

/// `is_finished` is false for a last line that may still be growing: what follows its whole records is left alone.
pub fn salvage(line: &[u8], is_finished: bool) -> Salvage {
    let mut salvage = Salvage::default();
    let mut start = 0;
    for piece in line.split(|&byte| byte == 0) {
        let end = start + piece.len();
        let (found_before, follows_nul) = (salvage.records.len(), start > 0);
        while let Some(record) = record_at(line, start..end) {
            start = record.end;
            salvage.records.push(record);
        }
        if end == line.len() && !is_finished {
            salvage.is_damaged &= salvage.records.len() > found_before;
            break;
        }
        if skip_blank(line, start..end) < end {
            salvage.is_damaged = true;
            salvage.records.extend(records_ending(line, start..end).into_iter().rev());
        }
        salvage.is_damaged |= follows_nul || end < line.len();
        start = end + 1;
    }
    salvage
}

fn skip_blank(line: &[u8], within: Range<usize>) -> usize {
    let rest = line[within.clone()].trim_ascii_start();
    within.end - rest.strip_prefix(BYTE_ORDER_MARK).unwrap_or(rest).trim_ascii_start().len()
}

fn record_at(line: &[u8], within: Range<usize>) -> Option<Range<usize>> {
    let start = skip_blank(line, within.clone());
    let rest = Some(&line[start..within.end]).filter(|rest| rest.starts_with(b"{"))?;
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(start..start + values.byte_offset())
}

/// The records that follow a torn one, last first. Only from the end can their starts be found.
fn records_ending(line: &[u8], mut within: Range<usize>) -> Vec<Range<usize>> {
    let mut records = Vec::new();
    while let Some(start) = last_object_start(line[within.clone()].trim_ascii_end())
        && let Some(record) = record_at(line, within.start + start..within.end)
    {
        within.end = record.start;
        records.push(record);
    }
    records
}

fn last_object_start(bytes: &[u8]) -> Option<usize> {
    let body = bytes.strip_suffix(b"}")?;
    let (mut depth, mut in_string) = (1_usize, false);
    for (at, byte) in body.iter().enumerate().rev() {
        match byte {
            b'"' => in_string ^= body[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string && depth == 1 => return Some(at),
            b'{' if !in_string => depth -= 1,
            _ => {}
        }
    }
    None
}
