//! Finding text: the tantivy index proposes messages, and the stored text has the last word.

mod across;
mod candidates;
mod index;
pub mod indexer;
mod matcher;
mod query;
mod tokenizer;

pub use across::{Found, Walk};
pub use index::SearchIndex;
pub use matcher::{Match, Matcher};
pub use query::Query;
