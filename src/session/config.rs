//! `.coldstart/config.toml`: which of the things that hooks say are switched on.

use anyhow::{Context, Result, bail};
use toml_edit::DocumentMut;

use crate::repo::{Repo, disk};
use crate::text;

const FILE: &str = "config.toml";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Config {
    pub recall_on_prompt: bool,
    pub recall_on_touch: bool,
    pub subagent_pointer: bool,
    pub capture: bool,
    pub capture_at_stop: bool,
    pub nudges: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            recall_on_prompt: true,
            recall_on_touch: true,
            subagent_pointer: true,
            capture: true,
            capture_at_stop: false,
            nudges: true,
        }
    }
}

impl Config {
    pub fn load(repo: &Repo) -> Result<Config> {
        let file = repo.state_dir().join(FILE);
        let read = || {
            Config::parse(
                &text::decode(&disk::if_found(disk::read_limited(&file, MAX_BYTES))?.unwrap_or_default())
                    .unwrap_or_default(),
            )
        };
        read().with_context(|| format!("hooks say nothing until {} is corrected", file.display()))
    }

    fn parse(text: &str) -> Result<Config> {
        let document: DocumentMut = text.parse()?;
        let mut config = Config::default();
        let mut switches = [
            ("recall.prompt", &mut config.recall_on_prompt),
            ("recall.touch", &mut config.recall_on_touch),
            ("recall.subagent", &mut config.subagent_pointer),
            ("capture.enabled", &mut config.capture),
            ("capture.at_stop", &mut config.capture_at_stop),
            ("nudges.enabled", &mut config.nudges),
        ];
        let known = switches.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        for (section, table) in document.iter() {
            let Some(table) = table.as_table_like() else {
                bail!("`{section}` is not a setting; the settings are {known}")
            };
            for (key, value) in table.iter() {
                let name = format!("{section}.{key}");
                let (_, switch) = switches
                    .iter_mut()
                    .find(|(known, _)| *known == name)
                    .with_context(|| format!("`{name}` is not a setting; the settings are {known}"))?;
                **switch = value.as_bool().with_context(|| format!("`{name}` must be true or false"))?;
            }
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switches_are_read_and_mistakes_are_named() {
        let config = Config::parse("capture.at_stop = true\r\n[recall]\r\ntouch = false # noisy\r\n").unwrap();
        assert_eq!(config, Config { capture_at_stop: true, recall_on_touch: false, ..Config::default() });
        assert!(
            Config::parse("[recall]\npromt = false")
                .unwrap_err()
                .to_string()
                .starts_with("`recall.promt` is not a setting")
        );
        assert_eq!(
            Config::parse("[nudges]\nenabled = 'no'").unwrap_err().to_string(),
            "`nudges.enabled` must be true or false"
        );
    }
}
