//! Writes a conversation as Markdown, HTML or JSON, one message at a time, with its secrets masked. Knows no library.

mod exporter;
mod file_name;
mod heading;
mod html;
mod json;
mod markdown;
mod outline;
pub mod secrets;
mod untrusted;

pub use exporter::Exporter;
pub use file_name::file_stem;
pub use heading::masked_title;
pub use untrusted::readable;
