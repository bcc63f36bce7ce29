//! Random operations against a reference model that is simple enough to be obviously right.

use rand::prelude::*;
use serde_json::json;
use threadkeep_model::api::*;
use threadkeep_model::{ErrorCode, Lifecycle};
use threadkeep_testbed::{Claude, Home, Legacy};

use crate::app::{App, child, code, on};

enum Feed {
    Claude(Claude),
    Legacy(Legacy),
    Frozen,
}

/// What a user sets, and undo restores.
#[derive(Debug, Clone, PartialEq)]
struct Settings {
    title: Option<String>,
    lifecycle: Lifecycle,
    workspace: String,
}

struct Session {
    target: Target,
    feed: Feed,
    prompts: Vec<String>,
    settings: Settings,
    generation: u32,
    purged: bool,
}

struct Step {
    session: usize,
    /// The settings that reversing this step brings back.
    other: Settings,
    raises_generation: bool,
}

struct Run {
    home: Home,
    app: App,
    random: StdRng,
    sessions: Vec<Session>,
    workspaces: Vec<String>,
    undo: Vec<Step>,
    redo: Vec<Step>,
}

#[test]
fn random_operations_agree_with_the_reference_model() {
    for seed in 0..4 {
        let mut run = Run::new(seed);
        for step in 0..120 {
            run.act(&format!("w{seed}x{step}z"));
            run.compare(&format!("seed {seed}, step {step}"));
        }
        run.app.sync_now();
        run.compare("after indexing");
        run.app.assert_sound();
    }
}

impl Run {
    fn new(seed: u64) -> Self {
        let home = Home::default();
        let app = App::open(&home);
        let workspaces = vec![app.workspace("One"), app.workspace("Two")];
        let random = StdRng::seed_from_u64(seed);
        Self { home, app, random, sessions: Vec::new(), workspaces, undo: Vec::new(), redo: Vec::new() }
    }

    fn act(&mut self, word: &str) {
        let living = (0..self.sessions.len()).filter(|&index| !self.sessions[index].purged);
        let Some(index) = living.choose(&mut self.random) else { return self.start(word) };
        let (target, mut settings) = (self.sessions[index].target.clone(), self.sessions[index].settings.clone());
        match self.random.random_range(0..16) {
            0 => self.start(word),
            1 | 2 => self.grow(index, word),
            3 | 4 => {
                let seen = self.app.version(&target);
                self.app.rename(&target, word, Some(&seen)).unwrap();
                assert_eq!(code(self.app.rename(&target, "late", Some(&seen))), ErrorCode::TitleConflict);
                self.record(index, Settings { title: Some(word.to_owned()), ..settings }, false);
            }
            5..=7 => {
                let lifecycle = *Lifecycle::ALL.choose(&mut self.random).unwrap();
                let result = match lifecycle {
                    Lifecycle::Active => self.app.restore_session(on(&target)),
                    Lifecycle::Archived => self.app.archive_session(on(&target)),
                    Lifecycle::Trashed => self.app.delete_session(on(&target)),
                };
                assert_eq!(result.is_err(), lifecycle == Lifecycle::Active && settings.lifecycle == lifecycle);
                if std::mem::replace(&mut settings.lifecycle, lifecycle) != lifecycle {
                    self.record(index, settings, true);
                }
            }
            8 => {
                settings.workspace = self.workspaces.choose(&mut self.random).unwrap().clone();
                self.app.move_to(&target, &settings.workspace, None).unwrap();
                self.record(index, settings, true);
            }
            9 => self.derive(index, word),
            10 => {
                assert_eq!(self.app.purge_session(on(&target)).is_ok(), settings.lifecycle == Lifecycle::Trashed);
                if settings.lifecycle == Lifecycle::Trashed {
                    self.sessions[index].purged = true;
                    self.undo.retain(|step| step.session != index);
                    self.redo.retain(|step| step.session != index);
                }
            }
            11 | 12 => self.reverse(false),
            13 => self.reverse(true),
            14 => self.app = App::open(&self.home),
            _ => drop(self.app.sync_now()),
        }
    }

    fn start(&mut self, word: &str) {
        let (target, feed) = if self.random.random() {
            let session = self.home.claude(self.sessions.len() as u32, "shop", &[word]);
            (session.target(), Feed::Claude(session))
        } else {
            let session = self.home.legacy(word, word, json!({}));
            (session.target(), Feed::Legacy(session))
        };
        let settings =
            Settings { title: None, lifecycle: Lifecycle::Active, workspace: self.app.get(&target).workspace_id };
        self.sessions.push(Session {
            target,
            feed,
            prompts: vec![word.to_owned()],
            settings,
            generation: 0,
            purged: false,
        });
    }

    fn grow(&mut self, index: usize, word: &str) {
        let session = &mut self.sessions[index];
        match &mut session.feed {
            Feed::Claude(claude) => drop(claude.turn(word, &format!("About {word}"))),
            Feed::Legacy(legacy) => legacy.turn(word),
            Feed::Frozen => return,
        }
        session.prompts.push(word.to_owned());
    }

    fn derive(&mut self, index: usize, operation_id: &str) {
        let source = &self.sessions[index];
        let kept = self.random.random_range(1..=source.prompts.len());
        let made = if kept == source.prompts.len() && self.random.random() {
            self.app.copy(&source.target, operation_id)
        } else {
            self.app.fork(&source.target, &self.app.turns(&source.target)[kept - 1].turn_id, operation_id)
        };
        let (prompts, settings) =
            (source.prompts[..kept].to_vec(), Settings { lifecycle: Lifecycle::Active, ..source.settings.clone() });
        let target = child(&made.unwrap());
        self.sessions.push(Session { target, feed: Feed::Frozen, prompts, settings, generation: 0, purged: false });
    }

    fn record(&mut self, session: usize, other: Settings, raises_generation: bool) {
        let step = self.swap(Step { session, other, raises_generation });
        self.undo.push(step);
        self.redo.clear();
    }

    fn reverse(&mut self, is_redo: bool) {
        let result = if is_redo { self.app.redo(UndoParams::default()) } else { self.app.undo(UndoParams::default()) };
        let step = if is_redo { self.redo.pop() } else { self.undo.pop() };
        assert_eq!(result.err().map(|error| error.session_code), step.is_none().then_some(ErrorCode::NothingToUndo));
        let step = step.map(|step| self.swap(step));
        if is_redo { &mut self.undo } else { &mut self.redo }.extend(step);
    }

    fn swap(&mut self, mut step: Step) -> Step {
        let session = &mut self.sessions[step.session];
        std::mem::swap(&mut session.settings, &mut step.other);
        session.generation += u32::from(step.raises_generation);
        step
    }

    fn compare(&mut self, when: &str) {
        let mut titles = Vec::new();
        for Session { target, prompts, settings, generation, purged, .. } in &self.sessions {
            if *purged {
                assert_eq!(code(self.app.get_session(on(target))), ErrorCode::TargetNotFound, "{when}");
                continue;
            }
            let (shown, title) = (self.app.get(target), settings.title.clone().unwrap_or(prompts[0].clone()));
            assert_eq!(
                (&shown.title, shown.lifecycle, &shown.workspace_id, shown.lifecycle_generation),
                (&title, settings.lifecycle, &settings.workspace, generation.to_string()),
                "{when}"
            );
            let said: Vec<_> = prompts.iter().flat_map(|prompt| [prompt.clone(), format!("About {prompt}")]).collect();
            assert_eq!(self.app.history(target), said, "{when}");
            titles.push(title);
        }
        let mut listed = self.app.titles(LifecycleFilter::All);
        listed.sort();
        titles.sort();
        assert_eq!(listed, titles, "{when}");

        let word = self.sessions.iter().flat_map(|session| &session.prompts).choose(&mut self.random).unwrap();
        let is_searched = |session: &&Session| !session.purged && session.settings.lifecycle != Lifecycle::Trashed;
        let holders = self.sessions.iter().filter(is_searched).filter(|session| session.prompts.contains(word));
        assert_eq!(self.app.find(word).len(), holders.count(), "{when}");
    }
}
