//! The images and text files that a ChatGPT conversation refers to.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use threadkeep_model::{Cause, Part, Problem};

use super::package::Package;

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_CONVERSATION_BYTES: u64 = 512 << 20;
const SNIFFED_BYTES: u64 = 512;

/// Loads the files of one conversation.
pub struct Assets<'a> {
    package: &'a Package,
    loaded_bytes: u64,
    pub problems: Vec<Problem>,
}

impl<'a> Assets<'a> {
    pub fn new(package: &'a Package) -> Self {
        Self { package, loaded_bytes: 0, problems: Vec::new() }
    }

    /// An image or a text. `None` for other files, and for the many that exports leave out.
    pub fn load(&mut self, id: &str) -> Option<Part> {
        let item = self.package.asset(id).filter(|_| !id.is_empty())?;
        let mut fits = item.size <= MAX_FILE_BYTES && self.loaded_bytes + item.size <= MAX_CONVERSATION_BYTES;
        let read = self.package.with(item, |input| {
            let mut bytes = Vec::new();
            (&mut *input).take(SNIFFED_BYTES).read_to_end(&mut bytes)?;
            let is_wanted = image_type(&bytes).is_some() || !(bytes.contains(&0) || bytes.starts_with(b"%PDF"));
            fits = fits && is_wanted && self.package.may_load(item);
            if fits {
                input.read_to_end(&mut bytes)?;
            }
            Ok(is_wanted.then_some(bytes))
        });
        let cause = match read {
            Ok(None) => return None,
            Ok(Some(bytes)) if fits => {
                self.loaded_bytes += item.size;
                return match image_type(&bytes) {
                    Some(media_type) => Some(Part::image(media_type, BASE64_STANDARD.encode(bytes))),
                    None => String::from_utf8(bytes).ok().map(Part::text),
                };
            }
            Ok(Some(_)) => Cause::RecordTooLarge,
            Err(_) => Cause::ReadFailed,
        };
        self.problems.push(Problem::new(&item.path, cause));
        None
    }
}

/// Newer exports name every file `.dat`.
fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
