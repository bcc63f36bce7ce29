//! The gate that every command passes: the API table, as typed methods and by name.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use threadkeep_model::{Error, ErrorCode};

use crate::api::*;
use crate::failure::{blame_disk, classify};
use crate::library::Core;
use crate::ops;
use crate::resources::Use;

/// Where commands come from. Each interface has its own undo history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Interface {
    Window,
    Cli,
    Rpc,
}

impl Interface {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::Cli => "cli",
            Self::Rpc => "rpc",
        }
    }
}

/// The API, for one interface. Methods block, and may be called from many threads at once.
#[derive(Clone)]
pub struct Client {
    pub(crate) core: Arc<Core>,
    pub(crate) interface: Interface,
}

#[derive(Debug)]
pub enum CallError {
    UnknownMethod,
    /// Names the parameter, never its value.
    InvalidParams(String),
    Failed(Error),
}

macro_rules! define_methods {
    ($($(#[$doc:meta])* $name:ident($params:ty) -> $output:ty;)+) => {
        impl Client {
            $(
                $(#[$doc])*
                pub fn $name(&self, params: $params) -> Result<$output, Error> {
                    Use::note(&self.core);
                    guarded(|| ops::methods::$name(self, params)).map_err(|error| blame_disk(&self.core.folder, error))
                }
            )+

            /// Calls a method by name, and returns its result as JSON text.
            pub fn call(&self, method: &str, params: Value) -> Result<String, CallError> {
                let json = match method {
                    $(stringify!($name) => {
                        serde_json::to_string(&self.$name(parse(params)?).map_err(CallError::Failed)?)
                    })+
                    _ => return Err(CallError::UnknownMethod),
                };
                json.map_err(|error| CallError::Failed(classify(error.into())))
            }
        }
    };
}

threadkeep_model::api_methods!(define_methods);

fn guarded<T>(operation: impl FnOnce() -> anyhow::Result<T>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(operation)).map_err(|_| ErrorCode::OperationFailed)?.map_err(classify)
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, CallError> {
    serde_path_to_error::deserialize(params).map_err(|error| {
        let reason = error.inner().to_string();
        let at = error.path().to_string();
        if at.starts_with("target") {
            return CallError::Failed(ErrorCode::InvalidSelector.into());
        }
        CallError::InvalidParams(match (reason.starts_with("missing field"), at.as_str()) {
            (true, ".") => reason,
            (true, _) => format!("{reason} in `{at}`"),
            (false, ".") => "a parameter has the wrong type or value".to_owned(),
            (false, _) => format!("`{at}` has the wrong type or value"),
        })
    })
}
