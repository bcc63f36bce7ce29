use std::io::Read;
use std::path::Path;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

pub fn find(library: &Path, word: &str) -> Vec<String> {
    let holds = |bytes: &[u8]| bytes.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()));
    let holds_compressed = |bytes: &[u8]| {
        let mut frames = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&ZSTD_MAGIC));
        frames.any(|at| {
            // A frame in a freed page may be cut short; whatever it still yields counts.
            let mut text = Vec::new();
            let _ = zstd::Decoder::new(&bytes[at..]).unwrap().single_frame().read_to_end(&mut text);
            holds(&text)
        })
    };

    // Read from a copy: closing the database's files here would drop the locks of this process's own connections.
    // A backup that runs behind a command may remove a file meanwhile.
    let copy = crate::eventually("the library is copied", || {
        let copy = tempfile::tempdir().unwrap();
        let status = std::process::Command::new("cp").arg("-R").arg(library.join(".")).arg(copy.path()).status();
        status.unwrap().success().then_some(copy)
    });
    let mut traces = Vec::new();
    for path in crate::files(copy.path()) {
        let bytes = std::fs::read(&path).unwrap();
        if holds(&bytes) || holds_compressed(&bytes) {
            traces.push(format!("file {}", path.strip_prefix(copy.path()).unwrap().display()));
        }
    }

    // A live frame may span pages, and the index shares the starts of its words.
    let db = rusqlite::Connection::open(copy.path().join("library.sqlite")).unwrap();
    let mut frames = db.prepare("SELECT data FROM blocks UNION ALL SELECT data FROM chunks").unwrap();
    if frames.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap().any(|data| holds_compressed(&data.unwrap())) {
        traces.push("a block".to_owned());
    }
    if let Ok(index) = tantivy::Index::open_in_dir(copy.path().join("index")) {
        let segments = index.searchable_segment_ids().unwrap();
        let term = tantivy::Term::from_field_text(index.schema().get_field("text").unwrap(), word);
        if index.reader().unwrap().searcher().doc_freq(&term).unwrap() > 0 {
            traces.push("the index".to_owned());
        }
        for path in crate::files(&copy.path().join("index")) {
            let is_dictionary = path.extension().is_some_and(|extension| extension == "term");
            if is_dictionary && !segments.iter().any(|id| path.file_stem().unwrap() == id.uuid_string().as_str()) {
                traces.push("a left-over index segment, which may hold it".to_owned());
            }
        }
    }
    traces
}
