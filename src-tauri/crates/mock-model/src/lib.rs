//! A model server on loopback for tests. It speaks the OpenAI, Anthropic or Gemini protocol, whichever the
//! request's path belongs to, records what it is sent, and answers from a script.
//!
//! ```text
//! let (server, gate) = (MockModel::start(), Gate::default());
//! server.push(Reply::new().text("Hel").hold(&gate).text("lo"));
//! // Point a provider at `server.base_url()` and ask it something on another thread.
//! let sent = server.wait_for_requests(1);
//! gate.release();
//! ```

mod protocol;
mod reply;
mod request;

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

pub use reply::{Gate, Reply};
pub use request::Request;

/// How long any wait lasts before it gives up, so that a broken test fails rather than hangs.
const PATIENCE: Duration = Duration::from_secs(120);

type Responder = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    script: VecDeque<Reply>,
    responder: Option<Responder>,
    stopped: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    requested: Condvar,
}

pub struct MockModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl MockModel {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let server = Self { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = server.shared.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                if shared.state.lock().unwrap().stopped {
                    break;
                }
                let shared = shared.clone();
                thread::spawn(move || shared.serve(connection));
            }
        });
        server
    }

    /// A `base_url` that suits every kind of provider.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Queues the answer to one request.
    pub fn push(&self, reply: Reply) {
        self.shared.state.lock().unwrap().script.push_back(reply);
    }

    /// Answers every request that has no queued reply. Without this, those get status 501.
    pub fn respond_with(&self, responder: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.shared.state.lock().unwrap().responder = Some(Arc::new(responder));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.state.lock().unwrap().requests.clone()
    }

    /// Blocks until at least `count` requests have arrived, and returns them all.
    pub fn wait_for_requests(&self, count: usize) -> Vec<Request> {
        let state = self.shared.state.lock().unwrap();
        let waited = self.shared.requested.wait_timeout_while(state, PATIENCE, |state| state.requests.len() < count);
        let requests = waited.unwrap().0.requests.clone();
        assert!(requests.len() >= count, "the model got {} of {count} requests", requests.len());
        requests
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.shared.state.lock().unwrap().stopped = true;
        // Wakes the listener, which then sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut connection: TcpStream) -> io::Result<()> {
        let request = Request::read(&connection)?;
        let (scripted, responder) = {
            let mut state = self.state.lock().unwrap();
            state.requests.push(request.clone());
            (state.script.pop_front(), state.responder.clone())
        };
        self.requested.notify_all();
        let reply = scripted.or_else(|| responder.map(|respond| respond(&request)));
        reply.unwrap_or_else(|| Reply::status(501, "no reply was scripted")).write(&request, &mut connection)
    }
}
