//! Collects the lines of diffs, up to what is worth showing.

use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};
use threadkeep_model::api::{DiffLine, DiffLineKind, FileChange, FileChangeKind};
use threadkeep_model::text;

const MOST_FILES: usize = 200;
const MOST_LINES: usize = 2000;
const LINE_BYTES: usize = 2000;
const CONTEXT_LINES: usize = 3;
/// After this long a diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Changes {
    pub files: Vec<FileChange>,
    pub is_cut: bool,
    started: usize,
    lines: usize,
    deadline: Option<Instant>,
}

impl Changes {
    pub fn start(&mut self, path: &str, kind: FileChangeKind) {
        self.started += 1;
        self.is_cut |= self.started > MOST_FILES;
        if self.started <= MOST_FILES {
            let path = path.to_owned();
            self.files.push(FileChange { path, kind, moved_to: None, added: 0, removed: 0, lines: Vec::new() });
        }
    }

    pub fn move_to(&mut self, path: &str) {
        if let Some(file) = self.files.last_mut().filter(|file| self.started <= MOST_FILES && file.path != path) {
            file.moved_to = Some(path.to_owned());
        }
    }

    /// Adds a line to the file that was started last.
    pub fn push(&mut self, kind: DiffLineKind, line: &str) {
        let Some(file) = self.files.last_mut().filter(|_| self.started <= MOST_FILES) else { return };
        if kind == DiffLineKind::Gap && line.is_empty() && file.lines.is_empty() {
            return;
        }
        file.added += u32::from(kind == DiffLineKind::Added);
        file.removed += u32::from(kind == DiffLineKind::Removed);
        self.lines += 1;
        self.is_cut |= self.lines > MOST_LINES || line.len() > LINE_BYTES;
        if self.lines <= MOST_LINES {
            file.lines.push(DiffLine { kind, text: text::head(line, LINE_BYTES).to_owned() });
        }
    }

    pub fn compare(&mut self, old: &str, new: &str) {
        let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
        // These are fragments of a file, so a last line without its newline is the same line.
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        let diff = TextDiff::configure().deadline(deadline).diff_slices(&old, &new);
        for hunk in diff.grouped_ops(CONTEXT_LINES) {
            self.push(DiffLineKind::Gap, "");
            for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let kind = match change.tag() {
                    ChangeTag::Equal => DiffLineKind::Context,
                    ChangeTag::Insert => DiffLineKind::Added,
                    ChangeTag::Delete => DiffLineKind::Removed,
                };
                self.push(kind, change.value());
            }
        }
    }
}
