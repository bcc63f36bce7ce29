use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use threadkeep_core::api::LifecycleFilter::All;
use threadkeep_core::api::*;
use threadkeep_model::{Error, ErrorCode};
use threadkeep_testbed::{Home, append, files};

use crate::app::{App, child, code, on};

fn export(app: &App, home: &Home, selection: Option<Selection>) -> PathBuf {
    let path = home.path().join("backup.zip");
    app.export_bundle(ExportBundle {
        path: path.to_str().unwrap().into(),
        selection,
        overwrite: Some(true),
        operation_id: None,
    })
    .unwrap();
    path
}

fn import(app: &App, path: &Path, folders: &[(&str, &str)]) -> Result<ImportReport, Error> {
    let folders = folders.iter().map(|&(from, to)| FolderMapping { from: from.into(), to: to.into() }).collect();
    app.import(ImportParams { path: path.to_str().unwrap().into(), folders: Some(folders), operation_id: None })
}

/// All that the API shows of a library, without what only counts changes in one library.
fn contents(app: &App, home: &Home) -> String {
    let filter = SessionFilter { lifecycle: Some(All), ..Default::default() };
    let workspaces = app.list_workspaces(ListWorkspaces { filter: filter.clone() }).unwrap().workspaces;
    let describe = |workspace: &Workspace| {
        let filter = SessionFilter { workspace_id: Some(workspace.workspace_id.clone()), ..filter.clone() };
        let sessions = app
            .list_sessions(ListSessions { filter, order: Some(SessionOrder::Arranged), ..Default::default() })
            .unwrap()
            .sessions;
        let sessions = sessions.into_iter().map(|session| {
            let params =
                HistoryPageParams { target: session.target.clone(), include_context: Some(true), ..Default::default() };
            let mut messages = app.history_page(params).unwrap().messages;
            for part in messages.iter_mut().flat_map(|message| &mut message.parts) {
                if let Some(capability) = part.content.take() {
                    part.text = app
                        .read_content(ReadContent { target: session.target.clone(), capability, ..Default::default() })
                        .unwrap()
                        .text;
                }
            }
            let (workspace_id, lifecycle_generation) = Default::default();
            json!([SessionSummary { workspace_id, lifecycle_generation, title_version: None, ..session }, messages])
        });
        json!([Workspace { workspace_id: String::new(), ..workspace.clone() }, sessions.collect::<Value>()])
    };
    serde_json::to_string_pretty(&workspaces.iter().map(describe).collect::<Value>())
        .unwrap()
        .replace(home.path().to_str().unwrap(), "~")
}

#[test]
fn a_bundle_imported_into_an_empty_library_compares_equal_and_its_files_can_be_put_back() {
    let home = Home::default();
    let mut rich = home.claude(1, "shop", &["one"]);
    let branch_point = rich.leaf.clone();
    rich.turn("rewound", &"long ".repeat(9000));
    rich.leaf = branch_point;
    rich.prompt("<system-reminder>context</system-reminder>");
    rich.delegate("call", "task", "walrus");
    rich.reply("Done");
    let (moved, pinned) = (home.claude(2, "blog", &["two"]).target(), home.claude(3, "blog", &["three"]).target());
    home.legacy("old", "twin", json!({ "custom_title": "Twin" })).import("0123abcd", "more");
    let app = App::synced(&home);
    let workspace = app.workspace("Mine");
    let fork = child(&app.fork(&rich.target(), &app.turns(&rich.target())[0].turn_id, "fork").unwrap());
    app.move_to(&fork, &workspace, None).unwrap();
    app.move_to(&moved, &workspace, Some(&fork)).unwrap();
    app.pin_session(PinSession { target: pinned.clone(), pinned: true }).unwrap();
    app.archive_session(on(&pinned)).unwrap();
    app.rename(&moved, "Named", None).unwrap();
    app.rename_workspace(RenameWorkspace { workspace_id: app.get(&pinned).workspace_id, name: "Writing".into() })
        .unwrap();
    app.reorder_workspace(ReorderWorkspace { workspace_id: workspace, before: None }).unwrap();
    app.sync_now();
    let transcript = std::fs::read(&rich.path).unwrap();
    [".claude", ".reasonix"].iter().for_each(|agent| std::fs::remove_dir_all(home.path().join(agent)).unwrap());
    let bundle = export(&app, &home, None);

    let elsewhere = Home::default();
    let other = App::open(&elsewhere);
    for added in [5, 0] {
        let report = import(&other, &bundle, &[]).unwrap();
        assert_eq!((report.sessions, report.added, other.sync_now().sessions), (5, added, 5));
        assert_eq!(contents(&other, &elsewhere), contents(&app, &home));
    }
    let path = elsewhere.path().join(rich.path.strip_prefix(home.path()).unwrap());
    other.put_back(on(&Target::by_path(path.to_str().unwrap()))).unwrap();
    assert!(std::fs::read(path).unwrap() == transcript);
    assert_eq!(
        (other.sync_now().sessions, other.found("walrus")),
        (5, vec!["task".to_owned(); 2]),
        "the fork has its own subagent"
    );
    other.assert_sound();
}

#[test]
fn a_selection_is_merged_with_its_folders_mapped_and_an_older_local_file_takes_nothing_away() {
    let (home, elsewhere) = (Home::default(), Home::default());
    let (chosen, _) = (home.claude(1, "shop", &["one", "two"]), home.claude(2, "blog", &["left out"]));
    append(&home.library().join("config.toml"), "# zqsettings\n");
    let app = App::synced(&home);
    app.rename(&chosen.target(), "Named", None).unwrap();
    let bundle = export(&app, &home, Some(Selection { targets: Some(vec![chosen.target()]), ..Default::default() }));
    assert!(!entries(&bundle).iter().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains("zqsettings")));

    let other = App::open(&elsewhere);
    let preview =
        other.preview_import(ImportParams { path: bundle.to_str().unwrap().into(), ..Default::default() }).unwrap();
    assert_eq!((preview.sessions, preview.folders[0].path.as_str()), (Some(1), "/work/shop"));
    import(&other, &bundle, &[("/work", "/code")]).unwrap();
    assert_eq!(
        other.list_workspaces(ListWorkspaces::default()).unwrap().workspaces[0].root.as_deref(),
        Some("/code/shop")
    );

    let older = elsewhere.claude(1, "shop", &["one"]).target();
    assert_eq!((other.sync_now().sessions, other.history(&older).concat()), (1, "oneAbout onetwoAbout two".to_owned()));
    assert_eq!((other.get(&older).title.as_str(), other.get(&older).source_missing), ("Named", false));
}

fn entries(bundle: &Path) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(bundle).unwrap()).unwrap();
    let read = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into_owned(), bytes)
    };
    (0..zip::ZipArchive::new(std::fs::File::open(bundle).unwrap()).unwrap().len()).map(read).collect()
}

fn rewrite(bundle: &Path, entries: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(bundle).unwrap());
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn a_hostile_or_newer_bundle_is_refused_and_writes_nothing_outside_the_library() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    let app = App::synced(&home);
    let (bundle, key) = (export(&app, &home, None), app.get(&session.target()).target_key);
    let good = entries(&bundle);
    let edited = |from: &str, to: &str| {
        let edit = |(name, bytes): (String, Vec<u8>)| match name.ends_with("bundle.json") {
            true => (name, String::from_utf8(bytes).unwrap().replace(from, to).into_bytes()),
            false => (name, bytes),
        };
        good.iter().cloned().map(edit).collect::<Vec<_>>()
    };
    let planted = |to: &str| {
        edited(&format!(r#""path":{}"#, json!(session.path)), &format!(r#""path":{}"#, json!(home.path().join(to))))
    };

    let elsewhere = Home::default();
    let other = App::open(&elsewhere);
    let escaping = [good.clone(), vec![("../escaped".to_owned(), vec![1])]].concat();
    for hostile in
        [escaping, edited(&key, "../../escaped"), edited(r#""version":1"#, r#""version":99"#), good[1..].to_vec()]
    {
        rewrite(&bundle, hostile);
        assert_eq!((code(import(&other, &bundle, &[])), other.titles(All).len()), (ErrorCode::InvalidInput, 0));
    }
    for to in [".claude/settings.json", ".claude/projects/../settings.json", ".bashrc"] {
        rewrite(&bundle, planted(to));
        let target = import(&other, &bundle, &[]).unwrap().first.unwrap();
        assert_eq!(code(other.put_back(on(&target))), ErrorCode::Unsupported);
    }
    assert!(files(elsewhere.path()).iter().all(|file| file.starts_with(elsewhere.library())));
}

#[test]
fn damage_keeps_what_came_before_it_and_no_file_of_what_came_after() {
    let (home, elsewhere) = (Home::default(), Home::default());
    (1..=12).for_each(|number| drop(home.claude(number, "shop", &["one"])));
    let bundle = export(&App::synced(&home), &home, None);
    let good = entries(&bundle);
    let broken =
        |(name, bytes): (String, _)| if name == "sessions/5.jsonl" { (name, b"{".into()) } else { (name, bytes) };
    rewrite(&bundle, good.iter().cloned().map(broken));

    let other = App::open(&elsewhere);
    let kept = || (other.titles(All).len(), files(&elsewhere.library().join("vault")).len());
    assert_eq!((code(import(&other, &bundle, &[])), kept()), (ErrorCode::InvalidInput, (5, 5)));
    rewrite(&bundle, good);
    assert_eq!((import(&other, &bundle, &[]).unwrap().added, kept()), (7, (12, 12)));
    other.assert_sound();
}

#[test]
fn two_bundled_sessions_that_are_one_here_are_merged_and_a_session_without_files_gets_the_bundles() {
    let (home, elsewhere) = (Home::default(), Home::default());
    let [first, second] = [(1, "one"), (2, "two")].map(|(number, prompt)| home.claude(number, "shop", &[prompt]));
    home.claude(3, "shop", &["three"]);
    let bundle = export(&App::synced(&home), &home, None);
    let as_one = |(name, bytes): (String, Vec<u8>)| match name.ends_with("bundle.json") {
        true => (name, String::from_utf8(bytes).unwrap().replace(&second.id, &first.id).into_bytes()),
        false => (name, bytes),
    };
    rewrite(&bundle, entries(&bundle).into_iter().map(as_one));

    append(&elsewhere.library().join("config.toml"), "unkept_agents = [\"claude-code\"]\n");
    let unkept = elsewhere.claude(3, "shop", &["three"]);
    let other = App::synced(&elsewhere);
    let vault = || files(&elsewhere.library().join("vault")).len();
    assert_eq!(vault(), 0);
    assert_eq!((import(&other, &bundle, &[]).unwrap().added, other.titles(All).len(), vault()), (1, 2, 2));
    std::fs::remove_file(&unkept.path).unwrap();
    other.sync_now();
    other.put_back(on(&unkept.target())).unwrap();
    other.assert_sound();
}
