//! The ways in which files go bad.

use std::path::Path;

use rand::RngExt;
use rand::rngs::StdRng;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    Deleted,
    Emptied,
    Garbage,
    HeaderOverwritten,
    Truncated,
    StretchZeroed,
    StretchOfGarbage,
    BitsFlipped,
}

impl Damage {
    pub const ALL: [Self; 8] = {
        use Damage::*;
        [Deleted, Emptied, Garbage, HeaderOverwritten, Truncated, StretchZeroed, StretchOfGarbage, BitsFlipped]
    };

    pub fn inflict(self, path: &Path, random: &mut StdRng) {
        let mut bytes = std::fs::read(path).unwrap();
        let (length, at) = (bytes.len(), random.random_range(0..bytes.len()));
        let stretch = at..length.min(at + 20_000);
        match self {
            Self::Deleted => return std::fs::remove_file(path).unwrap(),
            Self::Emptied => bytes.clear(),
            Self::Garbage => random.fill(&mut bytes[..]),
            Self::HeaderOverwritten => random.fill(&mut bytes[..length.min(100)]),
            Self::Truncated => bytes.truncate(at),
            Self::StretchZeroed => bytes[stretch].fill(0),
            Self::StretchOfGarbage => random.fill(&mut bytes[stretch]),
            Self::BitsFlipped => {
                (0..20).for_each(|_| bytes[random.random_range(0..length)] ^= 1 << random.random_range(0..8))
            }
        }
        std::fs::write(path, bytes).unwrap();
    }
}
