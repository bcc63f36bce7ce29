//! Every indexed word, one to a line. Searching this file is many times faster than walking the
//! dictionaries of all segments, and it is how a fragment finds the words that hold it.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::Result;
use memchr::memmem::Finder;
use tantivy::termdict::TermMerger;
use tantivy::{Searcher, SegmentReader};
use xxhash_rust::xxh3::Xxh3Default;

use super::index::{SearchIndex, TEXT};

const FILE: &str = "vocabulary";
/// Walking this many words of segments that the file does not cover takes a few milliseconds.
const UNCOVERED_WORDS: usize = 200_000;
/// Looking up more words than this costs more than walking the dictionaries.
const MOST_LISTED_WORDS: usize = 500;
const WORDS_PER_STRETCH: usize = 100_000;
const CHECKSUM_BYTES: usize = 8;
const BUFFER_BYTES: usize = 256 << 10;

/// Writes the file anew if too much has been indexed since. Only for the holder of the indexer lease.
pub fn refresh(folder: &Path, index: &SearchIndex) -> Result<()> {
    let Some(searcher) = index.view().searcher else { return Ok(()) };
    let covered = Reader::open(folder).map(|reader| reader.covered).unwrap_or_default();
    let uncovered = searcher.segment_readers().iter().filter(|segment| !covered.contains(&name(segment)));
    if uncovered.map(|segment| Ok(segment.inverted_index(TEXT)?.terms().num_terms())).sum::<Result<usize>>()?
        < UNCOVERED_WORDS
    {
        return Ok(());
    }
    let (draft, segments) = (folder.join(FILE).with_extension("new"), names(&searcher));
    drop(searcher);
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, File::create(&draft)?);
    let mut checksum = Xxh3Default::new();
    out.write_all(&[0; CHECKSUM_BYTES])?;
    let mut write_line = |line: &[u8]| {
        [line, b"\n"].into_iter().try_for_each(|bytes| {
            checksum.update(bytes);
            out.write_all(bytes)
        })
    };
    write_line(segments.as_bytes())?;
    let mut next = Some(Vec::new());
    while let Some(first) = next {
        // The pages that were read stay in memory for as long as their files are mapped.
        index.close_view();
        let Some(searcher) = index.view().searcher.filter(|searcher| names(searcher) == segments) else {
            return Ok(());
        };
        next = each_word_from(&searcher, &first, &mut write_line)?;
    }
    out.rewind()?;
    out.write_all(&checksum.digest().to_le_bytes())?;
    out.into_inner()?.sync_all()?;
    Ok(std::fs::rename(draft, folder.join(FILE))?)
}

/// Goes through a stretch of all segments' words in order, and returns the word that follows it.
fn each_word_from(
    searcher: &Searcher,
    first: &[u8],
    mut take: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> Result<Option<Vec<u8>>> {
    let indexes = searcher.segment_readers().iter().map(|segment| segment.inverted_index(TEXT));
    let indexes = indexes.collect::<Result<Vec<_>, _>>()?;
    let streams = indexes.iter().map(|index| index.terms().range().ge(first).into_stream());
    let (mut words, mut stretch) = (TermMerger::new(streams.collect::<Result<_, _>>()?), 0..WORDS_PER_STRETCH);
    while words.advance() {
        if stretch.next().is_none() {
            return Ok(Some(words.key().to_vec()));
        }
        take(words.key())?;
    }
    Ok(None)
}

/// For a purge: the file holds words of every session.
pub fn destroy(folder: &Path) -> std::io::Result<()> {
    let files = [folder.join(FILE), folder.join(FILE).with_extension("new")];
    files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)
}

/// Some of the words of the segments that the file covers.
pub struct Listed {
    pub words: BTreeSet<Vec<u8>>,
    covered: HashSet<String>,
}

impl Listed {
    pub fn covers(&self, segment: &SegmentReader) -> bool {
        self.covered.contains(&name(segment))
    }
}

/// The words that hold `fragment`, or with `at_end` end in it. `None` if there are too many, or the file is unusable.
pub fn holding(folder: &Path, fragment: &str, at_end: bool) -> Option<Listed> {
    let needle = if at_end { format!("{fragment}\n") } else { fragment.to_owned() };
    let (finder, mut words) = (Finder::new(&needle), BTreeSet::new());
    let (Reader { mut file, covered, mut checksum, expected }, mut lines) = (Reader::open(folder)?, Vec::new());
    loop {
        lines.clear();
        lines.extend_from_slice(file.fill_buf().ok()?);
        file.consume(lines.len());
        if file.read_until(b'\n', &mut lines).ok()? == 0 && lines.is_empty() {
            break;
        }
        checksum.update(&lines);
        for at in finder.find_iter(&lines) {
            let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |newline| newline + 1);
            let end = memchr::memchr(b'\n', &lines[at..]).map_or(lines.len(), |length| at + length);
            words.insert(lines[start..end].to_vec());
            if words.len() > MOST_LISTED_WORDS {
                return None;
            }
        }
    }
    if checksum.digest() != expected {
        // The next indexing writes it anew.
        let _ = std::fs::remove_file(folder.join(FILE));
        return None;
    }
    Some(Listed { words, covered })
}

/// The file is a checksum, a line with the segments that it covers, and their words.
struct Reader {
    file: BufReader<File>,
    covered: HashSet<String>,
    checksum: Xxh3Default,
    expected: u64,
}

impl Reader {
    fn open(folder: &Path) -> Option<Self> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(folder.join(FILE)).ok()?);
        let (mut expected, mut segments, mut checksum) = ([0; CHECKSUM_BYTES], String::new(), Xxh3Default::new());
        file.read_exact(&mut expected).and_then(|()| file.read_line(&mut segments)).ok()?;
        checksum.update(segments.as_bytes());
        let covered = segments.split_whitespace().map(str::to_owned).collect();
        Some(Self { file, covered, checksum, expected: u64::from_le_bytes(expected) })
    }
}

fn names(searcher: &Searcher) -> String {
    searcher.segment_readers().iter().map(name).collect::<Vec<_>>().join(" ")
}

fn name(segment: &SegmentReader) -> String {
    segment.segment_id().uuid_string()
}
