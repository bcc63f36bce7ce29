//! A project's folder under `tmp`. Gemini CLI adopts one whose marker names the project, so its registry stays ours
//! only to read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Scope;
use crate::gemini_cli::discover::{PROJECTS, REGISTRY};
use crate::handback::files::{self, Creation};
use crate::handback::listing::children;
use crate::handback::{Error, Result};
use crate::reading::files::{file_name, recorded_components};

pub const MARKER: &str = ".project_root";

pub fn existing_place(scope: &Scope, project: &str) -> Option<PathBuf> {
    let project = spelling(project);
    let registered = registry(scope).remove(&project).map(|name| places(scope).join(name));
    let confirmed = registered.filter(|place| owner(scope, place).is_none_or(|owner| owner == project));
    confirmed.or_else(|| children(&places(scope)).into_iter().find(|it| owner(scope, it).as_ref() == Some(&project)))
}

/// The project's folder, made and marked if need be.
pub fn claim(scope: &Scope, project: &str) -> Result<PathBuf> {
    let place = existing_place(scope, project).or_else(|| free_place(scope, project)).ok_or(Error::NAME_TAKEN)?;
    mark(scope, &place, project)?;
    Ok(place)
}

pub fn mark(scope: &Scope, place: &Path, project: &str) -> Result<Creation> {
    let project = spelling(project);
    let creation = files::create(scope, &place.join(MARKER), &mut project.as_bytes())?;
    let is_ours = owner(scope, place) == Some(project);
    is_ours.then_some(creation).ok_or(Error::Refused("Gemini CLI now uses this session's folder for another project."))
}

fn free_place(scope: &Scope, project: &str) -> Option<PathBuf> {
    let name = recorded_components(project).next().unwrap_or_default().to_lowercase();
    let words: Vec<&str> = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = if words.is_empty() { "project".to_owned() } else { words.join("-") };
    let (taken, history) = (registry(scope), scope.root.join("history"));
    let is_free = |place: &PathBuf| {
        let name = file_name(place);
        let is_marked = [place.clone(), history.join(name)].iter().any(|folder| files::exists(&folder.join(MARKER)));
        // `tmp/bin` holds the programs that Gemini CLI downloads.
        !is_marked && name != "bin" && taken.values().all(|taken| taken != name)
    };
    let numbered = (1..u16::MAX).map(|number| format!("{slug}-{number}"));
    [slug.clone()].into_iter().chain(numbered).map(|name| places(scope).join(name)).find(is_free)
}

fn places(scope: &Scope) -> PathBuf {
    Scope::new(&scope.root.join(PROJECTS), []).root
}

fn owner(scope: &Scope, place: &Path) -> Option<String> {
    Some(spelling(String::from_utf8_lossy(&scope.read_whole(&place.join(MARKER)).ok()?).trim()))
}

/// Folder names by project.
fn registry(scope: &Scope) -> HashMap<String, String> {
    #[derive(Deserialize)]
    struct Registry {
        projects: HashMap<String, String>,
    }
    let registry = scope.read_json::<Registry>(&scope.root.join(REGISTRY)).ok().flatten();
    let mut names = registry.map(|registry| registry.projects).unwrap_or_default();
    names.retain(|_, name| file_name(Path::new(name)) == name && !name.is_empty());
    names
}

fn spelling(project: &str) -> String {
    if cfg!(windows) { project.to_lowercase() } else { project.to_owned() }
}
