//! Newer models call every tool from JavaScript. Most such scripts only wrap one command or one patch.

/// More code than this around the call does something worth showing.
const MAX_WRAPPING: usize = 200;

pub enum Wrapped {
    Command(String),
    Patch(String),
}

pub fn unwrap(script: &str) -> Option<Wrapped> {
    let (_, call) = script.split_once("await tools.")?;
    let (tool, arguments) = call.split_once('(')?;
    let literal = match tool {
        "apply_patch" => &script[script.find("\"*** Begin Patch")?..],
        "exec_command" | "shell_command" => {
            let (key, value) = arguments.split_once(':')?;
            let key = key.trim_matches(|character: char| !character.is_alphabetic());
            matches!(key, "cmd" | "command").then_some(value)?
        }
        _ => return None,
    };
    let mut strings = serde_json::Deserializer::from_str(literal).into_iter::<String>();
    let value = strings.next()?.ok()?;
    let (before, after) = (&script[..script.len() - literal.len()], &literal[strings.byte_offset()..]);
    let is_only_wrapping = before.len() + after.len() <= MAX_WRAPPING
        && before.matches("tools.").count() + after.matches("tools.").count() == 1
        && after.trim_start().starts_with([',', '}', ')', ';']);
    is_only_wrapping.then(|| if tool == "apply_patch" { Wrapped::Patch(value) } else { Wrapped::Command(value) })
}
