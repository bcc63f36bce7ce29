//! The formats and the masking, through the crate's public interface.

mod html;
mod json;
mod markdown;
mod secrets;
mod support;
