//! Separates what a person typed from what a client wrapped around it.

/// These are wrappers wherever they stand. At the start of a line, so is any element with a
/// hyphen or underscore in its name, since clients keep inventing new ones and HTML has none.
const WRAPPER_STARTS: [&str; 9] = [
    "system-",
    "ide_",
    "task-notification",
    "local-command-",
    "command-",
    "bash-",
    "coldstart-",
    "environment_context",
    "user_instructions",
];
/// A prompt that starts so was written by the client, all of it.
const MACHINE_OPENINGS: [&str; 4] = [
    "<task-notification>",
    "<subagent_notification>",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];
const MAX_NAME_BYTES: usize = 60;

/// `None` if nothing is left.
pub fn typed_part(prompt: &str) -> Option<String> {
    let (mut typed, mut rest) = (
        String::new(),
        prompt.trim_start_matches('\u{feff}').trim_start(),
    );
    if MACHINE_OPENINGS
        .iter()
        .any(|opening| rest.starts_with(opening))
    {
        return None;
    }
    let mut never_closed: Vec<&str> = Vec::new();
    while let Some((before, after)) = rest.split_once('<') {
        typed += before;
        let name = &after[..after
            .bytes()
            .take(MAX_NAME_BYTES)
            .take_while(|&byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            .count()];
        let is_tag = after[name.len()..].starts_with(['>', ' ']);
        let is_known = is_tag && WRAPPER_STARTS.iter().any(|start| name.starts_with(start));
        let starts_line = typed.is_empty() || typed.ends_with('\n');
        let may_be_one = is_tag
            && starts_line
            && name.contains(['-', '_'])
            && !never_closed.contains(&name)
            && never_closed.len() < 20;
        let closed = (is_known || may_be_one)
            .then(|| after.split_once(&format!("</{name}>")))
            .flatten();
        never_closed.extend((may_be_one && closed.is_none()).then_some(name));
        // A wrapper that was cut off runs to the end.
        rest = closed.map_or(if is_known { "" } else { after }, |(_, outside)| outside);
        typed.push(if closed.is_some() || is_known {
            '\n'
        } else {
            '<'
        });
    }
    typed += rest;
    Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_go_and_markup_stays() {
        assert_eq!(
            typed_part(
                "<ide_opened_file>a.py</ide_opened_file>\nfix it <bash-stdout>x</bash-stdout>"
            )
            .unwrap(),
            "fix it"
        );
        assert_eq!(
            typed_part("<some_new_wrapper id=1>x</some_new_wrapper>\nwhy?").unwrap(),
            "why?"
        );
        assert_eq!(
            typed_part("why?\n<system-reminder>cut off").unwrap(),
            "why?"
        );
        for typed in [
            "is Vec<my_type> a < b?",
            "<div>text</div>",
            "<my-tag>\nnever closed",
        ] {
            assert_eq!(typed_part(typed).unwrap(), typed);
        }
    }

    #[test]
    fn machine_made_prompts_are_nothing() {
        for made in [
            "<task-notification>a</task-notification> Read the output",
            "<coldstart-notes>x</coldstart-notes>",
            " ",
        ] {
            assert_eq!(typed_part(made), None);
        }
    }
}
