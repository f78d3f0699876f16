//! Separates what a person typed from what a client wrapped around it. Each adapter lists its own
//! wrappers.

/// Tags that more than one client sends: our own replies, and the reminders that carry them.
const SHARED_TAG_PREFIXES: [&str; 2] = ["coldstart-", "system-"];
const MAX_NAME_BYTES: usize = 60;
/// Each costs a search to the end of the prompt.
const MAX_UNCLOSED_NAMES: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct PromptWrappers {
    /// An element whose name starts so is a wrapper wherever it stands.
    pub tag_prefixes: &'static [&'static str],
    /// A prompt that starts so was written by the client, all of it.
    pub machine_openings: &'static [&'static str],
}

/// Empty if nothing is left. `wrappers` are those of each client that may have sent the prompt.
pub fn typed_part(prompt: &str, wrappers: &[PromptWrappers]) -> String {
    let mut rest = prompt.trim_start_matches('\u{feff}').trim_start();
    let mut openings = wrappers.iter().flat_map(|client| client.machine_openings);
    if openings.any(|opening| rest.starts_with(opening)) {
        return String::new();
    }
    let mut scanner = WrapperScanner {
        wrappers,
        unclosed_names: Vec::new(),
    };
    let mut typed = String::new();
    while let Some((before, after)) = rest.split_once('<') {
        typed += before;
        let starts_line = typed.is_empty() || typed.ends_with('\n');
        if let Some(outside) = scanner.skip_wrapper(after, starts_line) {
            typed.push('\n');
            rest = outside;
        } else {
            typed.push('<');
            rest = after;
        }
    }
    typed += rest;
    typed.trim().to_owned()
}

struct WrapperScanner<'a> {
    wrappers: &'a [PromptWrappers],
    /// Names of unlisted elements whose end has been looked for in vain.
    unclosed_names: Vec<&'a str>,
}

impl<'a> WrapperScanner<'a> {
    /// `text` follows a `<`. If that opens a wrapper, returns what follows the wrapper.
    fn skip_wrapper(&mut self, text: &'a str, starts_line: bool) -> Option<&'a str> {
        let name = tag_name(text)?;
        if self.is_listed(name) {
            // A wrapper that was cut off runs to the end.
            return Some(after_end_tag(text, name).unwrap_or_default());
        }
        // Clients keep inventing wrappers, and no name in HTML has a hyphen or an underscore.
        let may_be_wrapper = starts_line
            && name.contains(['-', '_'])
            && !self.unclosed_names.contains(&name)
            && self.unclosed_names.len() < MAX_UNCLOSED_NAMES;
        if !may_be_wrapper {
            return None;
        }
        let outside = after_end_tag(text, name);
        if outside.is_none() {
            self.unclosed_names.push(name);
        }
        outside
    }

    fn is_listed(&self, name: &str) -> bool {
        let own_prefixes = self.wrappers.iter().flat_map(|client| client.tag_prefixes);
        SHARED_TAG_PREFIXES
            .iter()
            .chain(own_prefixes)
            .any(|prefix| name.starts_with(prefix))
    }
}

/// `None` if the `<` before `text` opens no tag.
fn tag_name(text: &str) -> Option<&str> {
    let length = text
        .bytes()
        .take(MAX_NAME_BYTES)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
        .count();
    let (name, rest) = text.split_at(length);
    rest.starts_with(['>', ' ']).then_some(name)
}

fn after_end_tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, outside) = text.split_once(&format!("</{name}>"))?;
    Some(outside)
}

#[cfg(test)]
mod tests {
    use super::PromptWrappers;
    use crate::clients::typed_part;

    #[test]
    fn wrappers_go_and_markup_stays() {
        for (prompt, typed) in [
            (
                "<ide_opened_file>a.py</ide_opened_file>\nfix it <bash-stdout>x</bash-stdout>",
                "fix it",
            ),
            ("why? <environment_context>x</environment_context>", "why?"),
            ("<some_new_wrapper id=1>x</some_new_wrapper>\nwhy?", "why?"),
            ("why?\n<system-reminder>cut off", "why?"),
        ] {
            assert_eq!(typed_part(prompt), typed);
        }
        for typed in [
            "is Vec<my_type> a < b?",
            "<div>text</div>",
            "<my-tag>\nnever closed",
        ] {
            assert_eq!(typed_part(typed), typed);
        }
    }

    #[test]
    fn machine_made_prompts_are_nothing() {
        for made in [
            "<task-notification>a</task-notification> Read the output",
            "<subagent_notification>a</subagent_notification> Read the output",
            "<coldstart-notes>x</coldstart-notes>",
            " ",
        ] {
            assert_eq!(typed_part(made), "");
        }
    }

    #[test]
    fn a_client_loses_its_own_wrappers_and_the_shared_ones() {
        let own = PromptWrappers {
            tag_prefixes: &["own-"],
            machine_openings: &[],
        };
        let prompt = "see <bash-input>ls</bash-input><own-tag>a</own-tag><system-reminder>b";
        assert_eq!(
            super::typed_part(prompt, &[own]),
            "see <bash-input>ls</bash-input>"
        );
    }
}
