//! The vocabulary that every other crate shares: identities, messages, errors and the API's types. No I/O.

pub mod api;
mod call;
mod error;
mod identity;
mod message;
mod named;
mod problem;
mod session;
pub mod text;

pub use error::{Error, ErrorCode, Result};
pub use identity::{Agent, LOCAL_HOST, SessionRef, Target};
pub use message::{Argument, Message, MessageKind, Part, PartKind, Role, TurnEnd, TurnStatus, Usage};
pub use problem::{Cause, Problem};
pub use session::{Lifecycle, TitleOrigin};
