use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Problem, TitleOrigin};

use super::events::{Commit, Event, Payload, Session, Settings};
use super::folder::{self, FRAMES, Header, Manifest};
use super::frames::{Frames, Stop};
use crate::reading::checkpoint::Checkpoint;
use crate::reading::files::{contained, folder_of, io_problem};
use crate::reading::lines::{Cursor, Fault, MAX_PROBLEMS};
use crate::reading::log::Log;
use crate::reading::transcript::Transcript;
use crate::reasonix::history::{History, HistoryState};
use crate::reasonix::message::{BULK, Stored};
use crate::reasonix::{places, user_text};
use crate::{Facts, Found, ReadError, ReadResult, Scope, Sink, SourceParent, SourceTitle};

/// A session names its workspace before its first prompt; in an import, that follows the inherited history.
const COMMITS_BEFORE_WORKSPACE: usize = 8;

#[derive(Default, Serialize, Deserialize)]
struct State {
    history: HistoryState,
    settings: Settings,
    sequence: Sequence,
}

#[derive(Default, Serialize, Deserialize)]
struct Sequence {
    last: u64,
    /// The offset of damage that has been reported.
    damaged_at: Option<u64>,
}

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    let Checkpoint::<State> { position, progress, state } = Checkpoint::load(checkpoint)?;
    let is_survey = sink.is_survey();
    let mut transcript = Transcript::new(sink, progress);
    let manifest = match folder::manifest(scope, &found.path) {
        Err(problem) if problem.cause == Cause::UnsupportedVersion => return Err(problem.into()),
        manifest => transcript.note(manifest).unwrap_or_default(),
    };
    let header = transcript.note(folder::header(scope, &found.path)).unwrap_or_default();
    let mut log = Log::resume(scope, found.files.first().unwrap_or(&found.path), position.as_ref())?;
    let content_root = match manifest.content_root.as_deref().unwrap_or("../.content-v1") {
        root if root.starts_with("../") => folder_of(&found.path).join(&root[3..]),
        root => found.path.join(root),
    };
    let State { history, settings, mut sequence } = state;
    let mut session = Session { scope, content_root, history: History::new(history, transcript, false), settings };
    if log.path.ends_with(FRAMES) {
        contained(log.path, || read_frames(&mut log, &mut session, &mut sequence, is_survey))??;
    } else {
        let path = log.path;
        log.records_and_problems(BULK, |line, at, problems| {
            session.history.transcript.problems_here(problems);
            let commit = serde_json::from_str(line)?;
            if problems.is_empty() && sequence.has_gap_before(&commit) {
                session.history.transcript.problems_here(&[Problem::at_line(path, at.line + 1, Cause::BrokenRecord)]);
            }
            let skipped = sequence.apply(&commit, &mut session)?;
            skipped.map_or(Ok(()), |cause| Err(Fault::Problem(cause)))
        })?;
    }
    let Session { history: History { state: history, transcript, .. }, settings, .. } = session;
    let state = State { history, settings, sequence };
    let facts = facts(found, &state, &manifest, header);
    Checkpoint::finish(log, transcript, state, facts)
}

fn read_frames(
    log: &mut Log,
    session: &mut Session,
    sequence: &mut Sequence,
    is_survey: bool,
) -> Result<(), ReadError> {
    let Cursor { offset, line: frames_before } = log.cursor;
    let mut frames = Frames::new(&log.file, offset, log.stamp.size).map_err(|error| io_problem(log.path, &error))?;
    frames.verifies = !is_survey;
    let mut reported = 0;
    while log.cursor.offset < log.stamp.size {
        let problem = |cause| Problem::at_line(log.path, log.cursor.line + 1, cause);
        let (commit, lost) = match frames.commit() {
            Ok(commit) if sequence.has_gap_before(&commit) => (commit, Some(Cause::BrokenRecord)),
            Ok(commit) => (commit, None),
            Err(stop) => {
                let Some(commit) = frames.commit_after(log.cursor.offset) else {
                    let at = log.cursor.offset;
                    if stop != Stop::Unfinished && sequence.damaged_at.replace(at) != Some(at) {
                        log.problems.push(problem(Cause::Damaged));
                    }
                    break;
                };
                (commit, Some(Cause::BrokenRecord))
            }
        };
        let mut report = |session: &mut Session, cause: Option<Cause>| {
            let problem = cause.filter(|_| reported < MAX_PROBLEMS).map(problem);
            reported += usize::from(problem.is_some());
            session.history.transcript.problems_here(problem.as_slice());
        };
        report(session, lost);
        let skipped = sequence.apply(&commit, session)?;
        report(session, skipped.filter(|_| lost.is_none()));
        log.cursor = Cursor { offset: frames.offset, line: frames_before + frames.count };
    }
    Ok(())
}

impl Sequence {
    fn has_gap_before(&self, commit: &Commit) -> bool {
        !commit.events.is_empty() && commit.first_seq > self.last.saturating_add(1)
    }

    /// Applies a commit unless it is a repeat, and returns why something in it was skipped.
    fn apply(&mut self, commit: &Commit, session: &mut Session) -> Result<Option<Cause>, ReadError> {
        if commit.events.is_empty() {
            return Ok(None);
        }
        if (1..=self.last).contains(&commit.first_seq) {
            return Ok(Some(Cause::BrokenRecord));
        }
        self.last = commit.first_seq.saturating_add(commit.events.len() as u64 - 1);
        session.apply(commit)
    }
}

fn facts(found: &Found, state: &State, manifest: &Manifest, header: Header) -> Facts {
    let mut facts = found.facts.clone();
    facts.created_at = manifest.created_at.0;
    state.history.span.apply(&mut facts);
    let title = state.settings.title.clone().map(|text| SourceTitle { text, origin: TitleOrigin::Unknown });
    facts.title = title.or(facts.title);
    facts.model = state.settings.model.clone();
    let is_desktop = places::is_desktop(&found.key);
    // Desktop's registry decides for its own sessions, and may say that there is no project.
    if !is_desktop {
        facts.project =
            header.cwd.0.filter(|cwd| !cwd.is_empty()).or(state.history.workspace.clone()).or(facts.project);
    }
    let store = if is_desktop { places::DESKTOP_STORE } else { places::STORE };
    let parent = header.parent_session_id.0.filter(|id| !id.is_empty()).map(|id| places::canonical_key(store, &id));
    // Desktop's copy of another store's session is its successor, not its fork.
    let in_same_store = |key: &String| places::is_desktop(key) == is_desktop && *key != found.key;
    facts.parent = parent.or(manifest.forked_from().filter(in_same_store)).map(|key| SourceParent::Fork { key });
    facts
}

/// The project that a session records near its start, without reading all of it.
pub fn recorded_project(scope: &Scope, found: &Found) -> Option<String> {
    let workspace = |event: &Event| {
        let payload = event.inline_payload().filter(|_| event.kind == "message/complete")?;
        let message = serde_json::from_slice::<Payload>(&payload).ok()?.message?;
        user_text::workspace(&serde_json::from_str::<Stored>(message.get()).ok()?.content)
    };
    folder::header(scope, &found.path).ok().flatten().and_then(|header| header.cwd.0).or_else(|| {
        let log = Log::open(scope, found.files.first()?).ok()?;
        let mut frames = Frames::new(&log.file, 0, log.stamp.size).ok()?;
        let mut commits = std::iter::from_fn(|| frames.commit().ok()).take(COMMITS_BEFORE_WORKSPACE);
        contained(log.path, || commits.find_map(|commit| commit.events.iter().find_map(workspace))).ok()?
    })
}
