//! The server-sent events of each protocol.

use serde_json::{Value, json};

const INPUT_TOKENS: u32 = 12;
const OUTPUT_TOKENS: u32 = 5;

#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    OpenAi,
    Anthropic,
    Gemini,
}

impl Protocol {
    pub fn of(path: &str) -> Self {
        if path.contains(":streamGenerateContent") {
            Self::Gemini
        } else if path.ends_with("/messages") {
            Self::Anthropic
        } else {
            Self::OpenAi
        }
    }

    pub fn opening(self) -> String {
        match self {
            Self::OpenAi => data(json!({"choices": [{"index": 0, "delta": {"role": "assistant"}}]})),
            Self::Anthropic => events([json!({
                "type": "message_start",
                "message": {"role": "assistant", "content": [], "usage": {"input_tokens": INPUT_TOKENS}},
            })]),
            Self::Gemini => String::new(),
        }
    }

    pub fn piece(self, index: usize, text: &str, is_reasoning: bool) -> String {
        match self {
            Self::OpenAi => {
                let field = if is_reasoning { "reasoning_content" } else { "content" };
                data(json!({"choices": [{"index": 0, "delta": {field: text}, "finish_reason": null}]}))
            }
            Self::Anthropic => {
                let kind = if is_reasoning { "thinking" } else { "text" };
                let delta = json!({"type": format!("{kind}_delta"), kind: text});
                events([
                    json!({"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: ""}}),
                    json!({"type": "content_block_delta", "index": index, "delta": delta}),
                    json!({"type": "content_block_stop", "index": index}),
                ])
            }
            Self::Gemini => {
                let content = json!({"role": "model", "parts": [{"text": text, "thought": is_reasoning}]});
                data(json!({"candidates": [{"content": content}]}))
            }
        }
    }

    pub fn closing(self) -> String {
        match self {
            Self::OpenAi => {
                let finish = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]});
                let usage = json!({"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS});
                data(finish) + &data(json!({"choices": [], "usage": usage})) + "data: [DONE]\n\n"
            }
            Self::Anthropic => {
                let usage = json!({"output_tokens": OUTPUT_TOKENS});
                let delta = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage});
                events([delta, json!({"type": "message_stop"})])
            }
            Self::Gemini => data(json!({
                "candidates": [{"finishReason": "STOP"}],
                "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
            })),
        }
    }
}

fn data(value: Value) -> String {
    format!("data: {value}\n\n")
}

fn events<const N: usize>(values: [Value; N]) -> String {
    values.map(|value| format!("event: {}\ndata: {value}\n\n", value["type"].as_str().unwrap())).concat()
}
