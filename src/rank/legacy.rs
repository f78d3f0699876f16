//! Whether a file is an old copy that is kept beside the present one.

use crate::index::{Index, Query};
use crate::repo::RepoPath;

const OLD_FOLDERS: [&str; 4] = ["legacy", "old", "deprecated", "obsolete"];
/// So many later versions of a folder are looked for.
const LATER_VERSIONS: u32 = 3;

/// Not if the query names its folder.
pub fn is_superseded(index: &Index, query: &Query, path: &RepoPath) -> bool {
    let parts: Vec<&str> = path.as_str().split('/').collect();
    for (at, folder) in parts[..parts.len() - 1].iter().enumerate() {
        let name = folder.trim_start_matches('_').to_lowercase();
        let version = name.strip_prefix('v').and_then(|it| it.parse::<u16>().ok());
        let is_old = OLD_FOLDERS.contains(&name.as_str());
        if (version.is_none() && !is_old) || query.phrase.contains(&name) {
            continue;
        }
        let Some(version) = version.map(u32::from) else {
            return true;
        };
        let has_twin_in = |other: &str| {
            let twin = [&parts[..at], &[other], &parts[at + 1..]]
                .concat()
                .join("/");
            RepoPath::new(&twin).is_some_and(|it| index.find(&it).is_some())
        };
        let mark = folder.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut later = version + 1..=version + LATER_VERSIONS;
        // The first version of an API is the present one until there is a second.
        let is_an_api = parts[..at].iter().any(|it| it.eq_ignore_ascii_case("api"));
        if later.any(|it| has_twin_in(&format!("{mark}{it}")))
            || (version <= 1 && !is_an_api && has_twin_in("."))
        {
            return true;
        }
    }
    false
}
