//! Finding text: the tantivy index proposes messages, and the stored text has the last word.

mod across;
mod candidates;
pub mod directory;
mod index;
pub mod indexer;
mod matcher;
mod places;
mod proposer;
mod query;
mod request;
mod tokenizer;
mod vocabulary;

pub use across::{Found, Position, Walk};
pub use index::SearchIndex;
pub use matcher::{Match, Matcher};
pub use places::Places;
pub use proposer::Proposer;
pub use query::Query;
pub use request::Request;
