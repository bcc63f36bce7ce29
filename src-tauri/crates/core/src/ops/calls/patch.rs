//! Patches as models write them, which is loosely: the `*** Begin Patch` format, and unified diffs.

use threadkeep_model::api::{DiffLineKind, FileChangeKind};

use super::changes::Changes;

const NO_FILE: &str = "/dev/null";
const HEADERS: [(&str, FileChangeKind); 3] = [
    ("*** Update File: ", FileChangeKind::Edit),
    ("*** Add File: ", FileChangeKind::Write),
    ("*** Delete File: ", FileChangeKind::Delete),
];

pub fn read(patch: &str, changes: &mut Changes) {
    if ["apply_patch", "*** "].iter().any(|start| patch.trim_start().starts_with(start)) {
        read_envelope(patch, changes);
    } else {
        read_unified(patch, changes);
    }
}

fn read_envelope(patch: &str, changes: &mut Changes) {
    for line in patch.lines().take_while(|line| !line.starts_with("*** End Patch")) {
        if let Some((path, kind)) = HEADERS.iter().find_map(|(mark, kind)| Some((line.strip_prefix(mark)?, *kind))) {
            changes.start(path, kind);
        } else if let Some(path) = line.strip_prefix("*** Move to: ") {
            changes.move_to(path);
        } else {
            read_line(line, changes);
        }
    }
}

fn read_unified(patch: &str, changes: &mut Changes) {
    let lines: Vec<_> = patch.lines().collect();
    let mut rest = &lines[..];
    while let [line, following @ ..] = rest {
        rest = following;
        // A removed SQL comment also starts with three dashes, but no hunk follows it.
        if let [next, after @ ..] = following
            && let (Some(old), Some(new)) = (line.strip_prefix("--- "), next.strip_prefix("+++ "))
            && after.first().is_none_or(|line| line.starts_with("@@") || line.starts_with("--- "))
        {
            start_file(old, new, changes);
            rest = after;
        } else if !line.is_empty() {
            read_line(line, changes);
        }
    }
}

fn start_file(old: &str, new: &str, changes: &mut Changes) {
    let [old, new] = [(old, "a/"), (new, "b/")].map(|(header, side)| {
        let path = header.split_once('\t').map_or(header, |(path, _time)| path);
        path.strip_prefix(side).unwrap_or(path)
    });
    match (old, new) {
        (NO_FILE, _) => changes.start(new, FileChangeKind::Write),
        (_, NO_FILE) => changes.start(old, FileChangeKind::Delete),
        _ => {
            changes.start(old, FileChangeKind::Edit);
            changes.move_to(new);
        }
    }
}

fn read_line(line: &str, changes: &mut Changes) {
    match line.split_at_checked(1) {
        Some(("+", text)) => changes.push(DiffLineKind::Added, text),
        Some(("-", text)) => changes.push(DiffLineKind::Removed, text),
        Some((" ", text)) => changes.push(DiffLineKind::Context, text),
        Some(("@", _)) => changes.push(DiffLineKind::Gap, if line.trim_end() == "@@" { "" } else { line }),
        None if line.is_empty() => changes.push(DiffLineKind::Context, ""),
        _ => {}
    }
}
