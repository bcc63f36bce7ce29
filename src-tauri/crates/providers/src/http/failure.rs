//! Sorts failures into our own errors. A provider's words are searched here and go no further.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use crate::ProviderError;

pub(super) fn of_genai(error: &genai::Error) -> ProviderError {
    match error {
        genai::Error::HttpError { status, headers, body, .. } => of_response(status.as_u16(), headers, body),
        genai::Error::ChatResponse { body, .. } => of_error_event(body),
        genai::Error::WebStream { error, .. } => match (error.downcast_ref(), error.downcast_ref()) {
            (Some(inner), _) => of_genai(inner),
            (_, Some(transport)) => of_transport(transport),
            _ => ProviderError::Junk,
        },
        _ => ProviderError::Junk,
    }
}

pub(super) fn of_transport(error: &reqwest::Error) -> ProviderError {
    if error.is_connect() || error.is_builder() {
        ProviderError::Unreachable
    } else if causes(error).any(|cause| cause.downcast_ref().is_some_and(hyper::Error::is_parse)) {
        ProviderError::Junk
    } else {
        ProviderError::CutShort
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// Providers disagree on status codes, so the body's wording settles the cases that users can act on.
pub(super) fn of_response(status: u16, headers: &HeaderMap, body: &str) -> ProviderError {
    let body = threadkeep_model::text::head(body, 16 << 10).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    let retry_after = retry_after(headers);
    match status {
        300..=399 => ProviderError::Redirected,
        401 | 403 => ProviderError::Unauthorized,
        402 => ProviderError::OutOfCredit,
        407 => ProviderError::Unreachable,
        _ if says(&["insufficient_quota", "credit balance"]) => ProviderError::OutOfCredit,
        429 => ProviderError::RateLimited { retry_after },
        _ if status == 413 || says(CONTEXT_TOO_LONG) => ProviderError::ContextTooLong,
        _ if says(&["api_key_invalid", "authentication_error"]) => ProviderError::Unauthorized,
        _ if says(&["rate_limit"]) => ProviderError::RateLimited { retry_after },
        _ if status == 404 || says(MODEL_NOT_FOUND) => ProviderError::ModelNotFound,
        408 | 500.. => ProviderError::ServerError { retry_after },
        _ => ProviderError::Rejected,
    }
}

const CONTEXT_TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];
const MODEL_NOT_FOUND: &[&str] = &["model_not_found", "model not found", "model not exist", "not a valid model"];

/// An error that came inside a stream whose status was already 200.
fn of_error_event(body: &Value) -> ProviderError {
    let code = body.get("error").unwrap_or(body)["code"].as_u64().filter(|code| (400..600).contains(code));
    of_response(code.map_or(500, |code| code as u16), &HeaderMap::new(), &body.to_string())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
    }
}
