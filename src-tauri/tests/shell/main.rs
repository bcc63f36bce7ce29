//! Keeps `ui/src/bindings.ts` equal to what the API table exports.

use std::fs;
use std::path::Path;

use specta_typescript::Typescript;

const BINDINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/bindings.ts");

fn export(path: &Path) {
    threadkeep_desktop::interface().export(Typescript::default(), path).unwrap();
}

#[test]
fn bindings_are_up_to_date() {
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bindings.ts");
    export(&fresh);
    let (fresh, committed) = (fs::read_to_string(fresh).unwrap(), fs::read_to_string(BINDINGS).unwrap());
    assert!(fresh.lines().eq(committed.lines()), "ui/src/bindings.ts is stale: run `npm run bindings`");
}

#[test]
#[ignore = "rewrites the bindings; `npm run bindings` runs it"]
fn rewrite_bindings() {
    export(Path::new(BINDINGS));
}
