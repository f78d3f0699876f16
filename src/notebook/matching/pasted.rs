//! Tells what a person asked from the logs, settings and code that they pasted with it.

/// How much a pasted word counts.
pub const PASTED_SHARE: f32 = 0.5;

#[derive(Default)]
pub struct Parted {
    pub asked: String,
    pub pasted: String,
}

/// A prompt of one line is asked, however it looks. Settings are left out, since people paste them
/// all, whichever is at fault.
pub fn part(prompt: &str) -> Parted {
    let mut parted = Parted::default();
    if !prompt.trim().contains('\n') {
        parted.asked = prompt.to_owned();
        return parted;
    }
    for (number, block) in prompt.split("```").enumerate() {
        let is_fenced = number % 2 == 1;
        for line in block.lines().filter(|line| !line.trim().is_empty()) {
            let text = match list_item(line).filter(|_| !is_fenced) {
                _ if is_setting(line) => continue,
                Some(item) if !is_pasted(item) => &mut parted.asked,
                _ if is_fenced || is_pasted(line) => &mut parted.pasted,
                _ => &mut parted.asked,
            };
            text.push_str(line);
            text.push('\n');
        }
    }
    parted
}

fn list_item(line: &str) -> Option<&str> {
    let (mark, item) = line.trim_start().split_once(' ')?;
    let is_number =
        mark.trim_end_matches(['.', ')']).parse::<u8>().is_ok() && mark.ends_with(['.', ')']);
    (is_number || mark == "-" || mark == "*").then_some(item.trim_start())
}

/// `KEY=value` or `key: value`, with one word or none for the value.
fn is_setting(line: &str) -> bool {
    let line = list_item(line).unwrap_or(line).trim();
    let line = line.strip_prefix("export ").unwrap_or(line);
    let Some((key, value)) = line.split_once('=').or(line.split_once(": ")) else {
        return false;
    };
    let key = key.trim().trim_matches('"');
    let is_sentence = key.starts_with(char::is_uppercase) && key.contains(char::is_lowercase);
    key.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        && !is_sentence
        && !is_level(key)
        && !value.trim().contains(' ')
}

/// It is indented or quoted, starts with a level as a log's line does, or is mostly not words.
fn is_pasted(line: &str) -> bool {
    let is_set_off = ["    ", "\t", ">", "$ "]
        .iter()
        .any(|it| line.starts_with(it));
    let (label, _) = line.trim_start().split_once(": ").unwrap_or_default();
    let chunks = line.split_whitespace();
    let words = chunks.clone().filter(|chunk| is_word(chunk)).count();
    is_set_off || is_level(label) || 2 * words < chunks.count()
}

fn is_level(label: &str) -> bool {
    let levels = ["error", "exception", "warning", "fatal", "hint"];
    !label.contains(' ') && levels.iter().any(|it| label.to_lowercase().ends_with(it))
}

/// A person types names and paths too.
fn is_word(chunk: &str) -> bool {
    let bare = chunk.trim_matches(|c| "()\"'`.,;:!?".contains(c));
    bare.starts_with(char::is_alphabetic)
        && bare
            .chars()
            .all(|c| c.is_alphanumeric() || !c.is_ascii() || "'-_./".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_settings_and_code_are_pasted_and_sentences_in_any_script_are_asked() {
        let asked = [
            "Why does `pay.py` fail?",
            "支付失败了，为什么",
            "It's odd: I set it.",
            "1. fix send_file",
            "    - src/pay.py",
        ];
        let pasted = [
            "    total = a + b",
            "> sent from a phone",
            "KeyError: the key",
            "level=WARN port=80",
        ];
        let prompt = format!(
            "{}\r\n{}\n```\nplain words\n```",
            asked.join("\n"),
            pasted.join("\n")
        );
        let parted = part(&prompt);
        assert_eq!(Vec::from_iter(parted.asked.lines()), asked);
        assert_eq!(parted.pasted, pasted.join("\n") + "\nplain words\n");
        let settings = part("It fails.\nexport PORT=80\n```\n  - log_level: info\n```");
        assert_eq!([settings.asked, settings.pasted], ["It fails.\n", ""]);
        assert_eq!(part("src/pay.py\n").pasted, "");
    }
}
