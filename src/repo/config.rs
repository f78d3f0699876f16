//! `.coldstart/config.toml`: which of the things that hooks say are switched on, and which further
//! documents are checked. The file is shared by a team with different releases, so a key that is not understood costs that key alone.

use toml_edit::{DocumentMut, Item};

use super::{PathFilter, Repo, STATE_DIR, disk};
use crate::text;

const FILE: &str = "config.toml";
const CHECKED_DOCS: &str = "check.docs";
const MAX_BYTES: u64 = 1 << 20;
const MAX_PROBLEMS: usize = 20;
const KEY_BYTES: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub recall_at_start: bool,
    pub recall_on_prompt: bool,
    pub recall_on_touch: bool,
    pub recall_on_failure: bool,
    pub subagent_pointer: bool,
    pub capture: bool,
    pub capture_at_stop: bool,
    pub nudges: bool,
    /// Globs of the documents that agents trust, besides those that clients load.
    pub checked_docs: Vec<String>,
    /// What was passed over, each with its remedy.
    pub problems: Vec<String>,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            recall_at_start: true,
            recall_on_prompt: true,
            recall_on_touch: true,
            recall_on_failure: true,
            subagent_pointer: true,
            capture: true,
            capture_at_stop: false,
            nudges: true,
            checked_docs: Vec::new(),
            problems: Vec::new(),
        }
    }
}

impl Config {
    pub fn load(repo: &Repo) -> Config {
        let mut config = Config::default();
        match disk::if_found(repo.state_dir().join(FILE).read(MAX_BYTES)) {
            Ok(None) => {}
            Ok(Some(bytes)) => match text::decode_source(&bytes) {
                Some(decoded) => config.read(&decoded.text),
                None => config.report("it is not text, so the defaults apply; save it as UTF-8"),
            },
            Err(error) => config.report(&format!(
                "it cannot be read, so the defaults apply: {error}"
            )),
        }
        config
    }

    fn read(&mut self, text: &str) {
        let document = self.parse_good_lines(text);
        for (section, item) in document.iter() {
            let Some(table) = item.as_table_like() else {
                self.set(section, item);
                continue;
            };
            for (key, value) in table.iter() {
                self.set(&format!("{section}.{key}"), value);
            }
        }
    }

    /// Drops each line that does not parse, so that it cannot undo what the others turn off.
    fn parse_good_lines(&mut self, text: &str) -> DocumentMut {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        for attempt in 0..MAX_PROBLEMS {
            let text = lines.join("\n");
            let error = match text.parse::<DocumentMut>() {
                Ok(document) => return document,
                Err(error) => error,
            };
            let before = error
                .span()
                .and_then(|span| text.get(..span.start))
                .unwrap_or_default();
            let at = before.matches('\n').count();
            self.report(&format!(
                "line {} is not TOML, and is ignored: {}",
                at + 1,
                error.message()
            ));
            // The keys under a broken heading must not pass for those of the section above.
            let is_heading = lines[at].trim_start().starts_with('[');
            lines[at] = if is_heading {
                format!("[unread-{attempt}]")
            } else {
                String::new()
            };
        }
        DocumentMut::new()
    }

    fn set(&mut self, name: &str, value: &Item) {
        if name == CHECKED_DOCS {
            return self.set_checked_docs(value);
        }
        let mut switches = [
            ("recall.start", &mut self.recall_at_start),
            ("recall.prompt", &mut self.recall_on_prompt),
            ("recall.touch", &mut self.recall_on_touch),
            ("recall.failure", &mut self.recall_on_failure),
            ("recall.subagent", &mut self.subagent_pointer),
            ("capture.enabled", &mut self.capture),
            ("capture.at_stop", &mut self.capture_at_stop),
            ("nudges.enabled", &mut self.nudges),
        ];
        let mut known = switches.each_ref().map(|(known, _)| *known).to_vec();
        known.push(CHECKED_DOCS);
        let problem = match (
            switches.iter_mut().find(|(known, _)| *known == name),
            value.as_bool(),
        ) {
            (Some((_, switch)), Some(is_on)) => {
                **switch = is_on;
                return;
            }
            (Some(_), None) => "must be true or false, and is ignored".to_owned(),
            (None, _) => match text::closest(name, known.iter().copied()).first() {
                Some(near) => format!("is not a setting, and is ignored; did you mean `{near}`?"),
                None => format!(
                    "is not a setting of this release, and is ignored; those are {}",
                    known.join(", ")
                ),
            },
        };
        self.report(&format!("`{}` {problem}", text::clip(name, KEY_BYTES)));
    }

    fn set_checked_docs(&mut self, value: &Item) {
        let items: Vec<Option<&str>> = match value.as_array() {
            Some(list) => list.iter().map(|item| item.as_str()).collect(),
            None => vec![value.as_str()],
        };
        for item in items {
            match item.map(|glob| (glob, PathFilter::new(&[glob]))) {
                Some((glob, Ok(_))) => self.checked_docs.push(glob.to_owned()),
                Some((_, Err(error))) => self.report(&format!("`{CHECKED_DOCS}`: {error}")),
                None => self.report(&format!(
                    "`{CHECKED_DOCS}` must be a list of globs, as in [\"docs/*.md\"]; the rest is ignored"
                )),
            }
        }
    }

    fn report(&mut self, problem: &str) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(format!("{STATE_DIR}/{FILE}: {problem}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Config {
        let mut config = Config::default();
        config.read(text);
        config
    }

    #[test]
    fn a_mistake_costs_its_own_key_and_is_named() {
        let text = "later = 1\ncapture.at_stop = true\n[recall]\npromt = false\n\
                    touch = false # noisy\n[nudges]\nenabled = 'no'";
        let config = read(text);
        let expected = Config {
            capture_at_stop: true,
            recall_on_touch: false,
            ..Config::default()
        };
        assert_eq!(
            Config {
                problems: Vec::new(),
                ..config.clone()
            },
            expected
        );
        assert!(
            config.problems[0]
                .starts_with(".coldstart/config.toml: `later` is not a setting of this release")
        );
        assert_eq!(
            config.problems[1..],
            [
                ".coldstart/config.toml: `recall.promt` is not a setting, and is ignored; \
                 did you mean `recall.prompt`?",
                ".coldstart/config.toml: `nudges.enabled` must be true or false, and is ignored"
            ]
        );
    }

    #[test]
    fn a_syntax_error_costs_its_own_line() {
        let config =
            read("[capture]\nat_stop = True\n[nudges\nenabled = false\n[recall]\ntouch = false\n");
        assert_eq!(
            Config {
                problems: Vec::new(),
                ..config.clone()
            },
            Config {
                recall_on_touch: false,
                ..Config::default()
            }
        );
        assert!(
            config.problems.concat().contains("line 2 is not TOML"),
            "{config:?}"
        );
        assert!(!read("a = \"\"\"\n".repeat(3).as_str()).problems.is_empty());
    }
}
