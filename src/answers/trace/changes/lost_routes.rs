//! The requests that a change leaves without a route, by removing one or altering its path.

use std::collections::BTreeSet;

use crate::answers::trace::tracer::{QuotedLine, Tracer};
use crate::lang::Language;
use crate::lang::web::{Url, Verb, WebFacts, literal_segments};
use crate::notebook::FileVersion;
use crate::repo::RepoPath;

const MAX_WORDS: usize = 40;

/// The last word of each path or prefix that the file declared and no longer does.
pub fn words_lost(
    path: &RepoPath,
    before: Option<&FileVersion>,
    now: Option<&FileVersion>,
) -> BTreeSet<String> {
    let earlier = web_facts(path, before);
    let mut words = BTreeSet::new();
    if earlier.routes.is_empty() && earlier.mounts.is_empty() {
        return words;
    }
    let present = web_facts(path, now);
    let kept = declared(&present);
    for (verb, url) in declared(&earlier) {
        if kept.contains(&(verb, url)) {
            continue;
        }
        match last_word(url) {
            Some(word) => drop(words.insert(word)),
            // A path such as `/{id}` has only the words of its router.
            None => words.extend(earlier.mounts.iter().filter_map(|it| last_word(&it.prefix))),
        }
    }
    words
}

pub fn unanswered(tracer: &Tracer, words: &BTreeSet<String>) -> Vec<QuotedLine> {
    let mut sites = Vec::new();
    for word in words.iter().take(MAX_WORDS) {
        sites.extend(tracer.flow.links().unanswered_requests(word));
    }
    sites.sort_by_key(|&(file, line)| (tracer.index.path_order(file), line));
    sites.dedup();
    let quoted = sites
        .into_iter()
        .map(|(file, line)| tracer.site(file, line));
    quoted.collect()
}

fn web_facts(path: &RepoPath, version: Option<&FileVersion>) -> WebFacts {
    let text = version.and_then(FileVersion::text);
    let facts = text.and_then(|text| Language::of(path, text)?.facts(path, text));
    facts.unwrap_or_default().web
}

fn declared(facts: &WebFacts) -> Vec<(Option<Verb>, &Url)> {
    let routes = facts.routes.iter().map(|it| (it.verb, &it.path));
    let prefixes = facts.mounts.iter().map(|it| (None, &it.prefix));
    routes.chain(prefixes).collect()
}

fn last_word(url: &Url) -> Option<String> {
    url.texts().flat_map(literal_segments).last()
}
