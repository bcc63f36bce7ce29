use serde::Serialize;
use specta::Type;

use super::{Package, installed, plan};
use crate::{Host, ModelRef};

/// What the user should see before approving a plugin.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    pub folder: String,
    #[specta(type = Vec<String>)]
    pub models: Vec<ModelRef>,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The user's environment variables that it would be given.
    pub variables: Vec<String>,
    /// The plugins that start before it. Each needs its own approval.
    pub dependencies: Vec<String>,
    /// Adding this to `approved_plugins` approves it. `None` when it cannot be read.
    pub fingerprint: Option<String>,
    pub approved: bool,
    /// Why it could not start even if approved.
    pub problem: Option<&'static str>,
}

/// Leaves out packages that run nothing, such as collections of skills.
pub(crate) fn list(host: &Host, approved: &[String]) -> Vec<PluginInfo> {
    let installed = installed(host);
    let runnable = installed.usable.iter().filter(|package| package.manifest.runtime.is_some());
    let broken = installed.broken.iter().map(|broken| PluginInfo {
        name: broken.name.clone(),
        folder: broken.root.display().to_string(),
        problem: Some(broken.error.message()),
        ..PluginInfo::default()
    });
    runnable.map(|package| describe(package, &installed.usable, approved)).chain(broken).collect()
}

fn describe(package: &Package, installed: &[Package], approved: &[String]) -> PluginInfo {
    let manifest = &package.manifest;
    let fingerprint = package.fingerprint();
    let order = plan::start_order(installed, package, &|_| Ok(()));
    let names = order.iter().flatten().map(|started| started.manifest.name.clone());
    PluginInfo {
        name: manifest.name.clone(),
        version: manifest.version.clone(),
        description: manifest.description.clone(),
        folder: package.root.display().to_string(),
        models: manifest.models(),
        command: package.command(),
        variables: package.requested_variables().into_iter().collect(),
        dependencies: names.filter(|name| *name != manifest.name).collect(),
        approved: fingerprint.as_ref().is_ok_and(|fingerprint| approved.contains(fingerprint)),
        problem: fingerprint.as_ref().err().or(order.as_ref().err()).map(|error| error.message()),
        fingerprint: fingerprint.ok(),
    }
}
