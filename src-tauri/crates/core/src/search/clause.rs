//! What the index must hold for a run of neighbouring words to be in a text.

use super::pairs::Pair;
use super::tokenizer;
use super::vocabulary::Listed;

#[derive(Default)]
pub struct Clause {
    pub terms: Vec<String>,
    pub pairs: Vec<Pair>,
    pub open_words: Vec<OpenWord>,
    /// A text with one of these terms is a candidate whatever else it holds.
    pub marks: Vec<&'static str>,
}

/// A first or last word of which only a part is known.
pub struct OpenWord {
    pub forms: Forms,
    /// The hashes of the whole words that it follows, and that follow it.
    pub after: Option<u64>,
    pub before: Option<u64>,
}

pub enum Forms {
    Starting(String),
    Holding { fragment: String, at_end: bool, listed: Option<Listed> },
}

impl Clause {
    pub fn new(first: Option<Forms>, words: &[String], last: Option<Forms>) -> Self {
        let hash = |word: &String| tokenizer::hash(word.as_bytes());
        let mut clause = Self::default();
        let mut is_covered = vec![false; words.len()];
        for (at, (word, next)) in words.iter().zip(words.iter().skip(1)).enumerate() {
            if tokenizer::lone_character(word).and(tokenizer::lone_character(next)).is_some() {
                clause.terms.push(format!("{word}{next}"));
                is_covered[at..at + 2].fill(true);
            } else {
                clause.pairs.push(Pair::of(hash(word), hash(next)));
            }
        }
        clause.terms.extend(words.iter().zip(is_covered).filter(|(_, covered)| !covered).map(|(word, _)| word.clone()));
        clause.terms.sort_unstable();
        clause.terms.dedup();
        clause.open_words.extend(last.map(|forms| OpenWord { forms, after: words.last().map(hash), before: None }));
        clause.open_words.extend(first.map(|forms| OpenWord { forms, after: None, before: words.first().map(hash) }));
        clause
    }

    /// The terms that count towards a score. An unfinished word counts where it stands as typed.
    pub fn scored(&self) -> impl Iterator<Item = &String> {
        let starts = self.open_words.iter().filter_map(|word| match &word.forms {
            Forms::Starting(start) => Some(start),
            Forms::Holding { .. } => None,
        });
        self.terms.iter().chain(starts)
    }
}
