//! Wakes the followers of this process, and of others, when something happened.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use parking_lot::Mutex;
use threadkeep_model::api::Hint;

#[derive(Clone)]
pub enum Notice {
    /// The change table has new rows.
    Committed,
    /// Reading or indexing moved on.
    Progressed,
    /// News that is not stored, and so stays in this process.
    Passing(Hint),
    /// Memory was used that can be given back after a pause.
    Used,
    Stop,
}

pub struct Bus {
    signal: PathBuf,
    listeners: Mutex<Vec<Sender<Notice>>>,
}

impl Bus {
    pub fn new(signals: PathBuf) -> Self {
        Self { signal: signals.join("changed"), listeners: Mutex::default() }
    }

    pub fn listen(&self, listener: Sender<Notice>) {
        self.listeners.lock().push(listener);
    }

    pub fn send(&self, notice: Notice) {
        self.listeners.lock().retain(|listener| listener.send(notice.clone()).is_ok());
    }

    pub fn committed(&self) {
        self.send(Notice::Committed);
        // Overwritten in place: truncating makes some file systems flush the file on close.
        let file = std::fs::File::options().create(true).truncate(false).write(true).open(&self.signal);
        if let Err(error) = file.and_then(|mut file| std::io::Write::write_all(&mut file, b"1")) {
            tracing::warn!(%error, "other processes could not be woken");
        }
    }
}
