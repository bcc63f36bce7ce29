mod failures;
mod keys;
#[cfg(target_os = "linux")]
mod plugin_support;
#[cfg(target_os = "linux")]
mod plugins;
mod protocols;
mod retries;
mod settings;
#[cfg(target_os = "linux")]
mod sidecars;
mod support;
mod titles;
