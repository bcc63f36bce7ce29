use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex};

use crate::protocol::Protocol;
use crate::{PATIENCE, Request};

/// Holds replies back until it is released, and stays open from then on.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn release(&self) {
        let (open, released) = &*self.0;
        *open.lock().unwrap() = true;
        released.notify_all();
    }

    fn wait(&self) {
        let (open, released) = &*self.0;
        drop(released.wait_timeout_while(open.lock().unwrap(), PATIENCE, |open| !*open));
    }
}

#[derive(Clone)]
enum Step {
    Piece { text: String, is_reasoning: bool },
    Raw(String),
    Hold(Gate),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    Finished,
    Unfinished,
    Disconnected,
}

/// One scripted response. Its steps are sent one by one, in order.
#[derive(Clone, Default)]
pub struct Reply {
    /// Set for a plain response, which has none of a protocol's framing.
    status: Option<u16>,
    headers: String,
    steps: Vec<Step>,
    ending: Ending,
}

impl Reply {
    /// A streamed answer. It reports 12 input and 5 output tokens.
    pub fn new() -> Self {
        Self::default()
    }

    /// A plain response with exactly this body.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status: Some(status), ending: Ending::Unfinished, ..Self::new() }.raw(body)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.then(Step::Piece { text: text.to_owned(), is_reasoning: false })
    }

    pub fn reasoning(self, text: &str) -> Self {
        self.then(Step::Piece { text: text.to_owned(), is_reasoning: true })
    }

    /// Sends this as it is.
    pub fn raw(self, text: impl ToString) -> Self {
        self.then(Step::Raw(text.to_string()))
    }

    /// Goes no further until the gate is released.
    pub fn hold(self, gate: &Gate) -> Self {
        self.then(Step::Hold(gate.clone()))
    }

    /// Ends the HTTP response properly, but without the protocol's closing events.
    pub fn unfinished(self) -> Self {
        Self { ending: Ending::Unfinished, ..self }
    }

    /// Drops the connection after the last step.
    pub fn cut(self) -> Self {
        Self { ending: Ending::Disconnected, ..self }
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(crate) fn write(&self, request: &Request, out: &mut impl Write) -> io::Result<()> {
        let protocol = Protocol::of(&request.path);
        let content_type = if self.status.is_some() { "application/json" } else { "text/event-stream" };
        let status = self.status.unwrap_or(200);
        write!(out, "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\n{}", self.headers)?;
        write!(out, "transfer-encoding: chunked\r\nconnection: close\r\n\r\n")?;

        let mut send = |data: &str| match data.len() {
            0 => Ok(()),
            length => out.write_all(format!("{length:x}\r\n{data}\r\n").as_bytes()),
        };
        if self.status.is_none() {
            send(&protocol.opening())?;
        }
        for (index, step) in self.steps.iter().enumerate() {
            match step {
                Step::Piece { text, is_reasoning } => send(&protocol.piece(index, text, *is_reasoning))?,
                Step::Raw(text) => send(text)?,
                Step::Hold(gate) => gate.wait(),
            }
        }
        match self.ending {
            Ending::Finished => send(&protocol.closing())?,
            Ending::Unfinished => {}
            Ending::Disconnected => return Ok(()),
        }
        out.write_all(b"0\r\n\r\n")
    }
}
