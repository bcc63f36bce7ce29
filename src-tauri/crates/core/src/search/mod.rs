//! Finding text: the tantivy index proposes messages, and the stored text has the last word.

mod across;
mod analysis;
mod candidates;
mod clause;
pub mod directory;
mod entries;
mod index;
pub mod indexer;
mod judge;
mod lookup;
mod matcher;
mod pairs;
mod places;
mod postings;
mod proposer;
mod query;
mod request;
mod runs;
mod segment;
mod term_table;
mod tokenizer;
mod vocabulary;
mod writer;

pub use across::{Found, Position, Walk};
pub use index::SearchIndex;
pub use matcher::{Match, Matcher};
pub use places::Places;
pub use proposer::{Proposer, Shortlist};
pub use query::{Query, Reach};
pub use request::Request;
