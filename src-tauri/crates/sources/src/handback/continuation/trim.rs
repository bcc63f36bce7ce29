//! Fitting a history into a model's context, and saying so wherever something was cut.

use serde_json::{Value, json};
use threadkeep_model::text::head;

use super::history::{Compaction, History};
use super::{LeftOut, Step, Turn};

/// Estimated tokens. The smallest common context holds 128,000, and the agent needs room for its own prompt.
const BUDGET: usize = 100_000;
const IMAGE_TOKENS: usize = 1_600;
const RECORD_TOKENS: usize = 8;
/// Agents cut output about here for their own models; our readers restore the whole of it.
const MAX_OUTPUT_BYTES: usize = 30_000;
const MAX_TEXT_BYTES: usize = 60_000;
/// For each call of a response that is too large on its own.
const LAST_RESORT_BYTES: usize = 1_000;
const MAX_IMAGES: usize = 8;

pub fn fit(history: History) -> (Vec<Turn>, LeftOut) {
    let History { mut turns, last_compaction, mut left_out } = history;
    let fits = |turns: &[Turn]| turns.iter().map(turn_cost).sum::<usize>() <= BUDGET;
    if fits(&turns) {
        return (turns, left_out);
    }
    let outputs = turns.iter_mut().flat_map(Turn::calls_mut);
    left_out.shortened += outputs.map(|call| shorten(&mut call.output, MAX_OUTPUT_BYTES)).sum::<usize>();
    if fits(&turns) {
        return (turns, left_out);
    }

    let total = turns.len();
    let mut summary = last_compaction.map(|compaction| start_from(&mut turns, compaction));
    left_out.starts_from_compaction = summary.is_some();
    left_out.shortened += summary.as_mut().map_or(0, |summary| shorten(summary, MAX_TEXT_BYTES));
    let budget = BUDGET - summary.as_deref().map_or(0, text_cost);
    let unsummarised = keep_latest(&mut turns, budget, turn_cost);
    left_out.earlier_turns = total - turns.len();
    if let [turn] = turns.as_mut_slice()
        && turn_cost(turn) > budget
    {
        squeeze(turn, budget, &mut left_out);
    }
    turns[0].prompt.insert_str(0, &preface(summary, unsummarised));
    (turns, left_out)
}

/// Drops what the summary covers, but for the prompt of a turn that goes on after it, or else of the last turn.
fn start_from(turns: &mut Vec<Turn>, Compaction { summary, turn, step }: Compaction) -> String {
    let goes_on = step < turns[turn].steps.len();
    if goes_on {
        turns[turn].steps.drain(..step);
    }
    turns.drain(..(turn + usize::from(!goes_on)).min(turns.len() - 1));
    summary
}

fn preface(summary: Option<String>, unsummarised: usize) -> String {
    let summary =
        summary.map(|text| format!("[Summary of the earlier conversation]\n{text}\n[End of the summary]\n\n"));
    let note = match unsummarised {
        0 => String::new(),
        1 => "[1 earlier turn was left out for length.]\n\n".to_owned(),
        count => format!("[{count} earlier turns were left out for length.]\n\n"),
    };
    summary.unwrap_or_default() + &note
}

/// Keeps as many of the last items as fit, and at least one. Returns how many it dropped.
fn keep_latest<T>(items: &mut Vec<T>, budget: usize, cost: fn(&T) -> usize) -> usize {
    let totals = items.iter().rev().scan(0, |total, item| {
        *total += cost(item);
        Some(*total)
    });
    let kept = totals.take_while(|total| *total <= budget).count().max(1);
    items.drain(..items.len().saturating_sub(kept)).count()
}

/// For a turn that is too long on its own: keeps its prompt and its last steps.
fn squeeze(turn: &mut Turn, budget: usize, left_out: &mut LeftOut) {
    left_out.shortened += shorten(&mut turn.prompt, MAX_TEXT_BYTES);
    left_out.images += turn.images.drain(MAX_IMAGES.min(turn.images.len())..).count();
    let budget = budget.saturating_sub(prompt_cost(turn));
    let dropped = keep_latest(&mut turn.steps, budget, step_cost);
    let Some(first) = turn.steps.first_mut() else { return };
    if step_cost(first) > budget {
        left_out.shortened += shorten(&mut first.text, MAX_TEXT_BYTES);
        for call in &mut first.calls {
            let mut input = call.input.to_string();
            if shorten(&mut input, LAST_RESORT_BYTES) > 0 {
                (call.input, left_out.shortened) = (json!({ "input": input }), left_out.shortened + 1);
            }
            left_out.shortened += shorten(&mut call.output, LAST_RESORT_BYTES);
        }
    }
    if dropped > 0 {
        first.text.insert_str(0, &format!("[Earlier steps of this turn were left out for length: {dropped}.]\n\n"));
        left_out.shortened += 1;
    }
}

/// Cuts the middle out of a longer text, and returns how many texts that was.
fn shorten(text: &mut String, max_bytes: usize) -> usize {
    if text.len() <= max_bytes {
        return 0;
    }
    let middle = head(text, max_bytes / 2).len()..text.ceil_char_boundary(text.len() - max_bytes / 2);
    let note = format!("\n[{} bytes were left out for length.]\n", middle.len());
    text.replace_range(middle, &note);
    text.shrink_to_fit();
    1
}

/// About three bytes make a token, both in code and in Chinese.
fn text_cost(text: &str) -> usize {
    text.len() / 3 + RECORD_TOKENS
}

fn prompt_cost(turn: &Turn) -> usize {
    text_cost(&turn.prompt) + turn.images.len() * IMAGE_TOKENS
}

fn step_cost(step: &Step) -> usize {
    let calls = step.calls.iter().map(|call| text_cost(&Value::to_string(&call.input)) + text_cost(&call.output));
    text_cost(&step.text) + calls.sum::<usize>()
}

fn turn_cost(turn: &Turn) -> usize {
    prompt_cost(turn) + turn.steps.iter().map(step_cost).sum::<usize>()
}
