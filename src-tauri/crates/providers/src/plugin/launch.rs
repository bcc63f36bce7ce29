//! Starts the sidecars for one model, and stops them again.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio_util::task::TaskTracker;

use super::chat::{Chat, Descriptor};
use super::connection::{Connection, Sidecar};
use super::manifest::{Capability, Manifest};
use super::tree::Tree;
use super::{Package, installed, plan};
use crate::error::ensure;
use crate::runtime::{Interrupts, RUNTIME};
use crate::{Host, ModelRef, ProviderError, Result, Session};

const STARTUP_TIMEOUT: Duration = Duration::from_secs(30);
const PROTOCOL_VERSION: &str = "2";

/// The sidecars of one handle. Dropping it stops them, last first, and waits until they are gone.
#[derive(Default)]
pub(crate) struct Running(Vec<Sidecar>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.drain(..).rev().for_each(Sidecar::stop);
    }
}

pub(crate) struct Launch<'a> {
    pub host: &'a Host,
    pub session: Session<'a>,
    pub interrupts: &'a Interrupts,
    pub tracker: &'a TaskTracker,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    protocol_version: String,
    providers: Option<Vec<Descriptor>>,
    provides: Option<Vec<Capability>>,
}

#[derive(Deserialize)]
struct Catalog {
    providers: Option<Vec<Descriptor>>,
}

impl Launch<'_> {
    pub fn open(&self, model: &ModelRef, approved: &[String]) -> Result<(Chat, Running)> {
        let installed = installed(self.host);
        let owner = installed.owner_of(model)?;
        let admit =
            |package: &Package| ensure(approved.contains(&package.fingerprint()?), ProviderError::PluginNotApproved);
        let order = plan::start_order(&installed.usable, owner, &admit)?;

        let mut running = Running::default();
        for dependency in &order[..order.len() - 1] {
            self.start(dependency, &mut running)?;
        }
        let mut connection = self.start(owner, &mut running)?;
        let catalog: Catalog =
            self.interrupts.wait(STARTUP_TIMEOUT, connection.call("extension/provider/catalog", json!({})))?;
        let descriptor = catalog.providers.into_iter().flatten().find(|entry| entry.reference == model.to_string());
        Ok((Chat::new(connection, descriptor.ok_or(ProviderError::ModelNotFound)?), running))
    }

    fn start(&self, package: &Package, running: &mut Running) -> Result<Connection> {
        // Taken before the check, so that a shutdown either stops us here or waits for this sidecar.
        let tracked = self.tracker.token();
        self.interrupts.check()?;
        let folder = self.session.workspace_root.filter(|root| root.is_dir()).unwrap_or(&package.root);
        let spawned = {
            let _context = RUNTIME.enter();
            Tree::spawn(&package.command(), package.environment(self.host), folder)
        };
        let (tree, input, output) = spawned.map_err(|error| {
            tracing::warn!(plugin = package.manifest.name, %error, "could not start a plugin");
            ProviderError::PluginCrashed
        })?;
        let (sidecar, mut connection) =
            Sidecar::supervise(tree, input, output, self.interrupts.shutdown.child(), tracked);
        running.0.push(sidecar);

        let greeted = self.interrupts.wait(STARTUP_TIMEOUT, self.greet(&mut connection, &package.manifest, folder));
        greeted.inspect_err(|error| tracing::warn!(plugin = package.manifest.name, ?error, "a handshake failed"))?;
        Ok(connection)
    }

    async fn greet(&self, connection: &mut Connection, manifest: &Manifest, folder: &Path) -> Result<()> {
        let models: Vec<String> = manifest.models().into_iter().map(String::from).collect();
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "protocolId": "reasonix.extension.v2",
            "manifest": {
                "providers": models,
                "capabilities": manifest.runtime.as_ref().map(|runtime| &runtime.capabilities),
                "requires": manifest.requires,
                "provides": manifest.provides,
            },
            "session": {"sessionId": self.session.id, "workspaceRoot": folder.to_string_lossy(), "generation": 1},
            "dependencySchemaVersion": 1,
            "capabilities": {
                "contentRefs": false,
                "uiHost": "headless",
                "protocolVersion": PROTOCOL_VERSION,
                "dependencySchemaVersion": 1,
            },
        });
        let greeting: Greeting = connection.call("extension/initialize", params).await?;

        let is_declared = |claimed: &Capability| manifest.provides.iter().any(|declared| declared.is_same_as(claimed));
        let keeps_to_manifest = greeting.providers.iter().flatten().all(|entry| models.contains(&entry.reference))
            && greeting.provides.iter().flatten().all(is_declared);
        let same_major = greeting.protocol_version.split('.').next() == Some(PROTOCOL_VERSION);
        ensure(keeps_to_manifest && same_major, ProviderError::PluginProtocol)?;
        connection.notify("extension/initialized")
    }
}
