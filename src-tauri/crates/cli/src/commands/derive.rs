//! `turns`, `fork` and `copy`.

use console::style;
use threadkeep_model::api::*;

use super::gather;
use crate::arguments::Retry;
use crate::context::{Context, Outcome};
use crate::terminal;

pub fn turns(context: &Context, session: &str) -> Outcome {
    let page = TurnPage { turns: all_turns(context, &context.target(session)?)?, next: None };
    let row = |(number, turn): (u32, &TurnView)| {
        let reason = turn.state.reason.as_ref().map(|reason| format!("  ({reason})")).unwrap_or_default();
        format!(
            "{:>4}  {:11}  {}{}",
            style(number).yellow(),
            turn.state.status,
            terminal::line(&turn.preview),
            style(reason).dim()
        )
    };
    context.print(&page, |page| (1..).zip(&page.turns).map(row).collect())
}

pub fn fork(context: &Context, session: &str, turn: &str, retry: Retry) -> Outcome {
    let target = context.target(session)?;
    let turn_id = turn_id(context, &target, turn)?;
    let child = context.client.fork_session(ForkSession { target, turn_id, operation_id: operation_id(retry) })?;
    context.print(&child, |child| vec![format!("Forked as {}.", terminal::short_key(&child.target_key))])
}

pub fn copy(context: &Context, session: &str, retry: Retry) -> Outcome {
    let child = context
        .client
        .copy_session(CopySession { target: context.target(session)?, operation_id: operation_id(retry) })?;
    context.print(&child, |child| vec![format!("Copied as {}.", terminal::short_key(&child.target_key))])
}

/// Takes a turn's number as `turns` prints it, or its id.
pub fn turn_id(context: &Context, target: &Target, turn: &str) -> Outcome<String> {
    let numbered = match turn.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) {
        Some(index) => all_turns(context, target)?.into_iter().nth(index),
        None => None,
    };
    Ok(numbered.map_or_else(|| turn.to_owned(), |turn| turn.state.turn_id))
}

pub fn operation_id(retry: Retry) -> String {
    retry.operation_id.unwrap_or_else(|| threadkeep_core::operation_id("cli"))
}

fn all_turns(context: &Context, target: &Target) -> Outcome<Vec<TurnView>> {
    let page = |_, cursor| {
        let page = context.client.list_turns(ListTurns { target: target.clone(), limit: None, cursor })?;
        Ok((page.turns, page.next))
    };
    Ok(gather(0, page)?.0)
}
