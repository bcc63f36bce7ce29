use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};

use threadkeep_model::Agent;
use threadkeep_sources::handback::Error;
use threadkeep_sources::handback::files::{self, Creation};

use crate::agents::HandingBack;
use crate::support::{Home, snapshot};

#[test]
fn a_file_is_private_and_never_overwritten() {
    let home = Home::new(Agent::ClaudeCode);
    let (scope, path) = (home.scope(), home.path.join(".claude/projects/a/b.jsonl"));
    assert_eq!(files::create(&scope, &path, &mut &b"first"[..]).unwrap(), Creation::Created);
    assert_eq!(files::create(&scope, &path, &mut &b"second"[..]).unwrap(), Creation::Exists);
    assert_eq!(snapshot(&home.path), [(path.clone(), b"first".to_vec())].into());
    let modes: Vec<_> =
        path.ancestors().take(4).map(|it| it.metadata().unwrap().permissions().mode() & 0o777).collect();
    assert_eq!(modes, [0o600, 0o700, 0o700, 0o700]);

    let other = home.write(".claude/projects/a/c.jsonl", "other");
    assert!(matches!(files::rename(&scope, &other, &path), Err(Error::Refused(_))));
    assert_eq!(fs::read(path).unwrap(), b"first");
}

#[test]
fn content_that_breaks_off_leaves_nothing() {
    let home = Home::new(Agent::ClaudeCode);
    let unreadable = fs::File::open(&home.path).unwrap();
    let mut content = io::repeat(b'x').take(100_000).chain(unreadable);
    assert!(files::create(&home.scope(), &home.path.join(".claude/projects/a/b.jsonl"), &mut content).is_err());
    assert!(snapshot(&home.path).is_empty());
}

#[test]
fn nothing_is_written_or_removed_outside_the_scope() {
    let home = Home::new(Agent::ClaudeCode);
    let (inside, outside) = (home.write(".claude/projects/a/b.jsonl", "in"), home.write("private/notes", "out"));
    let projects = home.path.join(".claude/projects");
    symlink(home.path.join("private"), projects.join("link")).unwrap();
    let (scope, before) = (home.scope(), snapshot(&home.path));
    for path in [outside, projects.join("link/notes"), projects.join("link/new/x"), projects.join("a/../../../x")] {
        assert!(matches!(files::create(&scope, &path, &mut io::empty()), Err(Error::Refused(_))));
        assert!(matches!(files::remove(&scope, &path), Err(Error::Refused(_))));
        assert!(matches!(files::rename(&scope, &inside, &path), Err(Error::Refused(_))));
    }
    assert_eq!(snapshot(&home.path), before);

    symlink(home.path.join("target"), projects.join("dangling")).unwrap();
    assert_eq!(files::create(&scope, &projects.join("dangling"), &mut io::empty()).unwrap(), Creation::Exists);
    assert!(!home.path.join("target").exists());
}

#[test]
fn a_projects_folder_that_is_itself_a_link_is_written_to() {
    let home = crate::agents::home(Agent::ClaudeCode);
    home.write("disk/keep", "");
    home.write(".claude/settings.json", "{}");
    symlink(home.path.join("disk"), home.path.join(".claude/projects")).unwrap();
    assert!(home.session().path.starts_with(home.path.join("disk")));
}
