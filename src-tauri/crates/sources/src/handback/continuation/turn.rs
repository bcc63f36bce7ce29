//! The shape of conversation that every model API accepts: prompts, replies, and calls that each have one result.

use serde_json::Value;

#[derive(Default)]
pub struct Turn {
    /// Empty only beside images.
    pub prompt: String,
    pub images: Vec<Image>,
    pub steps: Vec<Step>,
}

pub struct Image {
    pub media_type: String,
    pub base64: String,
}

/// One response of the model: text, calls or both.
#[derive(Default)]
pub struct Step {
    pub text: String,
    pub calls: Vec<Call>,
}

pub struct Call {
    pub id: String,
    pub name: String,
    /// Always an object.
    pub input: Value,
    pub output: String,
    pub is_error: bool,
    pub(super) is_answered: bool,
}

impl Turn {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().flat_map(|step| &step.calls)
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.steps.iter_mut().flat_map(|step| &mut step.calls)
    }
}

impl Image {
    pub fn url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}
