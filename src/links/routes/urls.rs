//! Writes the constants of other files into a URL.

use crate::index::FileId;
use crate::lang::Reference;
use crate::lang::web::{Pattern, Url, UrlPart};
use crate::links::{Links, owner_of};

const MAX_HOPS: usize = 4;
const MAX_PARTS: usize = 40;

impl Links<'_> {
    /// A constant whose value is not known stays.
    pub(super) fn expanded(&self, file: FileId, scope: &str, url: &Url) -> Url {
        let mut expanded = Url::default();
        self.expand(file, scope, url, MAX_HOPS, &mut expanded);
        expanded
    }

    fn expand(&self, file: FileId, scope: &str, url: &Url, hops: usize, into: &mut Url) {
        for part in url.0.iter().take(MAX_PARTS) {
            if let UrlPart::Constant(named) = part
                && hops > 0
                && let Some((home, qualified, value)) = self.url_constant(file, scope, named)
            {
                let scope = owner_of(&qualified).unwrap_or_default();
                self.expand(home, scope, &value, hops - 1, into);
            } else {
                into.append(&Url(vec![part.clone()]));
            }
        }
    }

    fn url_constant(
        &self,
        file: FileId,
        scope: &str,
        named: &Reference,
    ) -> Option<(FileId, String, Url)> {
        let meant = self.meant_by(file, scope, named.on.as_ref(), &named.name);
        meant.into_iter().find_map(|(home, qualified)| {
            let facts = self.facts(home);
            let (_, url) = facts
                .url_constants
                .iter()
                .find(|(it, _)| *it == qualified)?;
            Some((home, qualified, url.clone()))
        })
    }
}

/// With `unknown` in the place of each constant.
pub fn written_out(url: &Url, unknown: &str) -> String {
    let parts = url.0.iter().map(|part| match part {
        UrlPart::Text(known) => known,
        UrlPart::Constant(_) | UrlPart::Route(_) => unknown,
    });
    parts.collect()
}

pub fn shown_and_parsed(path: &Url) -> (String, Pattern) {
    let mut shown = String::from("/");
    for c in written_out(path, Url::ANY_SEGMENTS).chars() {
        if c != '/' || !shown.ends_with('/') {
            shown.push(c);
        }
    }
    let pattern = Pattern::new(&shown.replace(Url::ANY_SEGMENTS, Pattern::ANY_PREFIX));
    (shown, pattern)
}
