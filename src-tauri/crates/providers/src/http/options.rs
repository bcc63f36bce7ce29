use genai::chat::{ChatOptions, ReasoningEffort};

use crate::{ProviderKind, Request};

/// The options to try, best first. Nothing says which reasoning settings a model accepts,
/// so each rejection moves on to a plainer set.
pub(super) fn candidates(kind: ProviderKind, model: &str, request: &Request) -> Vec<ChatOptions> {
    use ReasoningEffort::{Budget, Low, Minimal, Zero};

    let base = ChatOptions { max_tokens: request.max_tokens, ..ChatOptions::default() }.with_capture_usage(true);
    let with = |effort| base.clone().with_reasoning_effort(effort);
    // Given no effort, genai reads one off the end of a name such as `qwen-max`, and sends the name without it.
    // These efforts prevent that and add nothing to the request.
    let plain = match kind {
        ProviderKind::OpenAi => with(Budget(0)),
        ProviderKind::Anthropic if ReasoningEffort::from_model_name(model).0.is_none() => base.clone(),
        ProviderKind::Anthropic | ProviderKind::Gemini => with(Zero),
    };
    match (kind, request.least_reasoning) {
        (ProviderKind::OpenAi, true) => vec![with(Zero), with(Low), plain],
        (ProviderKind::Anthropic, true) => vec![with(Zero), plain],
        (ProviderKind::Gemini, true) if model.contains("gemini-3") => vec![with(Minimal), with(Low), plain],
        (ProviderKind::Gemini, true) => vec![with(Budget(0)), with(Budget(128)), plain],
        (ProviderKind::Gemini, false) => vec![plain.clone().with_capture_reasoning_content(true), plain],
        (_, false) => vec![plain],
    }
}
