use threadkeep_model::ErrorCode;
use threadkeep_model::api::*;
use threadkeep_testbed::Home;

use crate::app::{App, code};

fn listed(app: &App) -> Vec<String> {
    let workspaces = app.list_workspaces(ListWorkspaces::default()).unwrap().workspaces;
    workspaces.iter().map(|workspace| format!("{} {}", workspace.name, workspace.sessions)).collect()
}

#[test]
fn workspaces_are_renamed_reordered_merged_and_removed_without_losing_a_session() {
    let home = Home::default();
    let (shop, blog) = (home.claude(1, "shop", &["a"]), home.claude(2, "blog", &["b"]));
    let app = App::synced(&home);
    let (shop, blog) = (app.get(&shop.target()).workspace_id, app.get(&blog.target()).workspace_id);
    assert_eq!(listed(&app), ["blog 1", "shop 1", "No project 0"]);

    app.rename_workspace(RenameWorkspace { workspace_id: shop.clone(), name: "Store".into() }).unwrap();
    app.reorder_workspace(ReorderWorkspace { workspace_id: shop.clone(), before: Some(blog.clone()) }).unwrap();
    assert_eq!(listed(&app), ["Store 1", "blog 1", "No project 0"]);

    app.merge_workspace(MergeWorkspace { workspace_id: blog, into: shop.clone() }).unwrap();
    home.claude(3, "blog", &["c"]);
    assert_eq!(listed(&App::synced(&home)), ["Store 3", "No project 0"]);

    app.remove_workspace(RemoveWorkspace { workspace_id: shop }).unwrap();
    assert_eq!(listed(&App::synced(&home)), ["No project 3"]);
    assert_eq!(code(app.remove_workspace(RemoveWorkspace { workspace_id: "w1".into() })), ErrorCode::InvalidInput);
    app.assert_sound();
}

#[test]
fn a_workspace_with_a_folder_receives_that_folders_new_sessions() {
    let home = Home::default();
    let app = App::open(&home);
    let create =
        |name: &str, root: &str| app.create_workspace(CreateWorkspace { name: name.into(), root: Some(root.into()) });
    assert_eq!(code(create(" ", "/work")), ErrorCode::InvalidInput);
    assert_eq!(code(create("Shop", "relative")), ErrorCode::InvalidInput);
    let workspace = create("Shop", "/work/shop/").unwrap().workspace_id;
    assert_eq!(app.get(&home.claude(1, "shop", &["a"]).target()).workspace_id, workspace);
}
