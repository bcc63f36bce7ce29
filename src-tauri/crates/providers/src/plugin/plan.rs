//! Works out which packages a model needs, before any of them starts.

use super::Package;
use super::manifest::Requirement;
use crate::error::ensure;
use crate::{ProviderError, Result};

/// The sidecars for `owner`, each after those it needs. `admit` can refuse one.
pub(super) fn start_order<'a>(
    installed: &'a [Package],
    owner: &'a Package,
    admit: &dyn Fn(&Package) -> Result<()>,
) -> Result<Vec<&'a Package>> {
    let mut plan = Plan { installed, admit, order: vec![] };
    plan.add(owner, &[])?;
    plan.order.retain(|package| package.manifest.runtime.is_some());
    Ok(plan.order)
}

struct Plan<'a, 'b> {
    installed: &'a [Package],
    admit: &'b dyn Fn(&Package) -> Result<()>,
    order: Vec<&'a Package>,
}

impl<'a> Plan<'a, '_> {
    fn add(&mut self, package: &'a Package, dependents: &[&'a Package]) -> Result<()> {
        let is_among = |packages: &[&Package]| packages.iter().any(|other| std::ptr::eq(*other, package));
        ensure(!is_among(dependents), ProviderError::PluginCycle)?;
        if is_among(&self.order) {
            return Ok(());
        }
        let dependents = [dependents, &[package]].concat();
        for requirement in package.manifest.requires.iter().filter(|requirement| !meets(package, requirement)) {
            let planned = self.order.len();
            let supplier = self.installed.iter().find(|candidate| meets(candidate, requirement));
            match supplier.ok_or(ProviderError::PluginRequirementUnmet).and_then(|found| self.add(found, &dependents)) {
                Err(_) if requirement.optional => self.order.truncate(planned),
                other => other?,
            }
        }
        if package.manifest.runtime.is_some() {
            (self.admit)(package)?;
        }
        self.order.push(package);
        Ok(())
    }
}

fn meets(package: &Package, requirement: &Requirement) -> bool {
    package.manifest.provides.iter().any(|offered| requirement.is_met_by(offered))
}
