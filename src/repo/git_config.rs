//! Where the user's own ignore rules are. Every query asks, and the `ignore` crate would compile a
//! regular expression for it each time.

use std::env;
use std::path::{Path, PathBuf};

use super::{MAX_FILE_BYTES, disk};

pub fn excludes_file() -> Option<PathBuf> {
    let named = |variable: &str| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = env::home_dir();
    let folder = named("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config"))).map(|it| it.join("git"));
    let users = match named("GIT_CONFIG_GLOBAL") {
        Some(only) => [Some(only), None],
        None => [home.as_ref().map(|home| home.join(".gitconfig")), folder.as_ref().map(|it| it.join("config"))],
    };
    let system = named("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into());
    let set_in = |file: PathBuf| {
        let bytes = disk::read_limited(&file, MAX_FILE_BYTES).ok()?;
        excludes_setting(&String::from_utf8_lossy(&bytes), home.as_deref())
    };
    users.into_iter().flatten().chain([system]).find_map(set_in).or_else(|| Some(folder?.join("ignore")))
}

/// The last one counts.
fn excludes_setting(config: &str, home: Option<&Path>) -> Option<PathBuf> {
    let mut settings = config.lines().rev().filter_map(|line| line.split_once('='));
    let written = settings.find(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"))?.1.trim();
    let value = match written.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => written.split(['#', ';']).next()?.trim_end(),
    };
    let value = value.replace("\\\\", "\\");
    Some(value.strip_prefix("~/").zip(home).map_or_else(|| PathBuf::from(&value), |(rest, home)| home.join(rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_setting_is_read_as_people_write_it() {
        let read = |config: &str| excludes_setting(config, Some(Path::new("/home/a")));
        assert_eq!(read("[core]\r\n\texcludesFile = ~/rules ; mine\r\n").unwrap(), Path::new("/home/a/rules"));
        assert_eq!(
            read("[core]\nexcludesfile=/old\nexcludesfile = \"/my #1 rules\"").unwrap(),
            Path::new("/my #1 rules")
        );
        assert_eq!(read("[core]\n# excludesfile = /old\n"), None);
    }
}
