//! Compares what unchanged code rests on with what its stamp recorded. It reads the few files that
//! the stamp names, and never the index.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::is_member;
use super::{Checker, FileVersion, Finding};
use crate::lang::{Fingerprints, Piece, PieceKind, Spans, Symbol};
use crate::notebook::stamp::Evidence;
use crate::repo::RepoPath;
use crate::text;

/// A hook parses no more than this of the other files that have changed, and names the rest whole.
pub const HURRIED_PARSE_BYTES: usize = 160 << 10;

/// The bytes of a symbol and of those of its members that lie elsewhere, or of the whole file.
pub fn spans_of(name: &str, prints: &Fingerprints) -> Spans {
    if name == Evidence::WHOLE_FILE {
        return std::iter::once(0..prints.code().len()).collect();
    }
    let members = prints.names().filter(|other| is_member(other, name));
    let mut spans = Spans::new();
    for symbol in [name]
        .into_iter()
        .chain(members)
        .filter_map(|it| prints.get(it))
    {
        for span in symbol.definitions.iter().map(Symbol::span) {
            if !spans.iter().any(|outer| outer.contains(&span.start)) {
                spans.push(span);
            }
        }
    }
    spans
}

/// The pieces that a symbol's own file tells it to rest on, whether or not it has them.
pub fn direct_pieces(name: &str, prints: &Fingerprints) -> Vec<Piece> {
    let mut pieces = vec![PieceKind::Directive.of(name)];
    if name == Evidence::WHOLE_FILE {
        return pieces;
    }
    let header = PieceKind::Header.of(name);
    let mut spans = spans_of(name, prints);
    spans.extend(prints.piece(&header).into_iter().flat_map(|it| it.spans));
    pieces.extend([header, PieceKind::Value.of(name)]);
    pieces.extend(imports_used(&spans, prints));
    pieces
}

pub fn imports_used(spans: &Spans, prints: &Fingerprints) -> Vec<Piece> {
    let names = prints.free_names(spans);
    let is_spelt = |dotted: &str| {
        spans
            .iter()
            .any(|it| prints.code()[it.clone()].contains(dotted))
    };
    let used = prints
        .imports()
        .filter(|&bound| match bound.split_once('.') {
            Some((first, _)) => names.contains(first) && is_spelt(bound),
            None => names.contains(bound),
        });
    used.map(|bound| PieceKind::Import.of(bound)).collect()
}

impl Checker<'_> {
    /// What has changed in other files, of all that the code of `names` uses.
    pub(super) fn changes_elsewhere(&self, names: &[&str], evidence: &Evidence) -> Vec<Finding> {
        let mut findings = Vec::new();
        let contexts = names.iter().filter_map(|&name| evidence.context.get(name));
        for (stored, pieces) in contexts.flatten() {
            if let Some((path, hash)) = RepoPath::new(stored).zip(evidence.files.get(stored)) {
                findings.extend(self.changes_in_used_file(&path, hash, pieces));
            }
        }
        findings
    }

    fn changes_in_used_file(
        &self,
        path: &RepoPath,
        hash: &str,
        pieces: &BTreeMap<String, String>,
    ) -> Vec<Finding> {
        let Some(source) = self.source(path) else {
            let reason = self.why_unread(path);
            return vec![Finding::of_used_file(path, reason)];
        };
        if source.has_hash(hash) {
            return Vec::new();
        }
        let prints = self.may_parse(&source).then(|| source.fingerprints());
        let Some(Some(prints)) = prints else {
            let reason = "edited, and not compared".to_owned();
            return vec![Finding::of_used_file(path, Some(reason))];
        };
        let mut findings = changed_pieces(pieces, prints);
        for finding in &mut findings {
            finding.path = Some(path.clone());
        }
        findings
    }

    fn may_parse(&self, source: &FileVersion) -> bool {
        if !self.is_hurried() || source.is_parsed() {
            return true;
        }
        let left = self.parse_bytes_left.get().checked_sub(source.size());
        left.inspect(|&left| self.parse_bytes_left.set(left))
            .is_some()
    }
}

/// What has changed in a symbol's own file, of all that it rests on.
pub fn changes_here(name: &str, evidence: &Evidence, now: &Fingerprints) -> Vec<Finding> {
    let Some(context) = evidence.context.get(name) else {
        return changes_known_to_a_plain_stamp(name, evidence, now);
    };
    let none = BTreeMap::new();
    let stamped = context.get(Evidence::THIS_FILE).unwrap_or(&none);
    let mut findings = changed_pieces(stamped, now);
    // A first assignment to a variable that it uses is a change too.
    let used = stamped.keys().filter_map(|key| Piece::parse(key));
    let used = used.filter(|piece| piece.kind == PieceKind::Code);
    let mut possible = direct_pieces(name, now);
    possible.extend(used.map(|piece| PieceKind::Value.of(&piece.name)));
    for piece in possible {
        if !stamped.contains_key(&piece.to_string()) && now.piece(&piece).is_some() {
            findings.push(Finding::of_piece(&piece, now));
        }
    }
    findings
}

pub fn changed_pieces(stamped: &BTreeMap<String, String>, now: &Fingerprints) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (key, print) in stamped {
        if let Some(piece) = Piece::parse(key)
            && now.piece(&piece).is_none_or(|found| found.print != *print)
        {
            findings.push(Finding::of_piece(&piece, now));
        }
    }
    findings
}

/// A stamp without a context has the fingerprints of the definitions that its symbols name.
fn changes_known_to_a_plain_stamp(
    name: &str,
    evidence: &Evidence,
    now: &Fingerprints,
) -> Vec<Finding> {
    let Some(own) = now.get(name) else {
        return Vec::new();
    };
    let code = own.definitions.iter().map(|it| &now.code()[it.span()]);
    let words: BTreeSet<&str> = code.flat_map(text::words).collect();
    let is_named = |qualified: &str| {
        let mut parts = text::words(Symbol::last_name(qualified));
        parts.next().is_some_and(|first| words.contains(first))
    };
    let mut findings = Vec::new();
    for (other, print) in &evidence.symbols {
        let is_related = other == name || is_member(other, name) || is_member(name, other);
        // A method of another class that happens to share a name is not the one that is called.
        let owner = other.rsplit_once('.').map(|(owner, _)| owner);
        let is_used = is_named(other) && owner.is_none_or(|it| is_member(name, it) || is_named(it));
        if is_used && !is_related && now.get(other).is_none_or(|it| it.print != *print) {
            findings.push(Finding::of_symbol(other, now));
        }
    }
    findings
}
