//! Works out, at the time of a write, what a symbol rests on besides its own text. It follows names
//! through its file and one step beyond. This takes the index; comparing them later does not.

use std::collections::{BTreeSet, VecDeque};

use super::compare::is_member;
use super::context::{direct_pieces, imports_used, spans_of};
use super::{Checker, FileVersion};
use crate::index::{FileId, Index};
use crate::lang::{Fingerprints, NameUse, Piece, PieceKind, Spans, Symbol, module_name};
use crate::links::Links;
use crate::notebook::stamp::{Context, Evidence};
use crate::repo::RepoPath;
use crate::text;

/// These bound a record's size and the cost of a read. The nearest uses come first.
const MAX_PIECES: usize = 80;
const MAX_OTHER_FILES: usize = 16;
/// A name that may mean more definitions than this tells nothing of which is used.
const MAX_MEANINGS: usize = 3;
/// Any method of a base type may run its heirs, but most of a large one have nothing to do with it.
const MAX_INHERITED: usize = 12;
/// So many definitions that end before a name are passed over in search of one around it.
const MAX_PASSED_OVER: usize = 500;

/// The uses of one file.
pub struct UseFinder<'a> {
    checker: &'a Checker<'a>,
    prints: &'a Fingerprints,
    names: &'a [NameUse],
    /// In order, outer ones first.
    definitions: Vec<&'a Symbol>,
    constructor_names: &'a [&'a str],
    /// `None` for a file that the index leaves out.
    indexed: Option<(&'a Index, Links<'a>, FileId)>,
}

/// Code whose names have yet to be followed.
struct Passage {
    scope: String,
    spans: Spans,
    /// A type that a header names is inherited from.
    is_header: bool,
}

/// One search, from one symbol.
struct Search<'a> {
    root: &'a str,
    context: Context,
    pending: VecDeque<Passage>,
}

impl<'a> UseFinder<'a> {
    /// `None` for a file that has no grammar.
    pub fn of(checker: &'a Checker<'a>, source: &'a FileVersion) -> Option<UseFinder<'a>> {
        let index = checker.index.get().ok();
        let prints = source.fingerprints()?;
        let symbols = prints.names().filter_map(|name| prints.get(name));
        let mut definitions: Vec<&Symbol> = symbols.flat_map(|it| &it.definitions).collect();
        definitions.sort_by_key(|it| (it.bytes.start, it.qualified.len()));
        Some(UseFinder {
            checker,
            prints,
            definitions,
            names: source.name_uses()?,
            constructor_names: source.language()?.grammar()?.constructor_names,
            indexed: index.and_then(|it| Some((it, Links::new(it), it.find(&source.path)?))),
        })
    }

    /// `root` is a qualified name, or stands for the whole file.
    pub fn context_of(&self, root: &str) -> Context {
        let mut search = Search {
            root,
            context: Context::new(),
            pending: VecDeque::new(),
        };
        search.pending.push_back(Passage {
            scope: root.to_owned(),
            spans: spans_of(root, self.prints),
            is_header: false,
        });
        for piece in direct_pieces(root, self.prints) {
            self.add_own(piece, &mut search);
        }
        while let Some(passage) = search.pending.pop_front() {
            if search.is_full() {
                break;
            }
            self.follow(&passage, &mut search);
        }
        self.add_wildcard_imports(&mut search);
        search.context
    }

    fn follow(&self, passage: &Passage, search: &mut Search) {
        let Some((index, links, file)) = &self.indexed else {
            return;
        };
        let mut asked = BTreeSet::new();
        for used in self.names_in(&passage.spans) {
            let scope = self.scope_at(used.position).unwrap_or(&passage.scope);
            if search.is_full() || (used.on.is_none() && !asked.insert((scope, &used.name))) {
                continue;
            }
            let meanings = links.named_by(*file, scope, used);
            if meanings.len() > MAX_MEANINGS {
                continue;
            }
            for (home, name) in meanings {
                if home != *file {
                    self.add_foreign(index.path(home), &name, passage, search);
                } else if !search.is_within_or_around_root(&name) {
                    for piece in self.pieces_of(&name, self.prints, passage) {
                        self.add_own(piece, search);
                    }
                }
            }
        }
    }

    fn names_in(&self, spans: &Spans) -> Vec<&'a NameUse> {
        let mut found = Vec::new();
        for span in spans {
            let first = self.names.partition_point(|it| it.position < span.start);
            found.extend(
                self.names[first..]
                    .iter()
                    .take_while(|it| it.position < span.end),
            );
        }
        found
    }

    /// The innermost symbol there.
    fn scope_at(&self, position: usize) -> Option<&'a str> {
        let started = self
            .definitions
            .partition_point(|it| it.span().start <= position);
        let mut nearest = self.definitions[..started]
            .iter()
            .rev()
            .take(MAX_PASSED_OVER);
        let innermost = nearest.find(|it| it.span().contains(&position))?;
        Some(&innermost.qualified)
    }

    /// What is used of a definition. Of a type that is its constructor and not its other methods,
    /// unless it is a small base type.
    fn pieces_of(&self, name: &str, prints: &Fingerprints, user: &Passage) -> Vec<Piece> {
        let mut pieces = vec![PieceKind::Value.of(name)];
        let Some(symbol) = prints.get(name) else {
            return pieces;
        };
        let kind = symbol.definitions[0].kind;
        if kind.is_value() {
            // A constant may have its value from its place.
            pieces.push(PieceKind::Header.of(name));
        }
        if kind.is_callable() || kind.is_value() {
            pieces.push(PieceKind::Code.of(name));
            return pieces;
        }
        pieces.push(PieceKind::Type.of(name));
        let own_name = Symbol::last_name(name);
        for constructor in self.constructor_names.iter().chain([&own_name]) {
            pieces.push(PieceKind::Code.of(&Symbol::join(name, constructor)));
        }
        let members: Vec<&str> = prints.names().filter(|it| is_member(it, name)).collect();
        if user.is_header && members.len() <= MAX_INHERITED {
            pieces.extend(members.into_iter().map(|it| PieceKind::Code.of(it)));
        }
        pieces
    }

    fn add_own(&self, piece: Piece, search: &mut Search) {
        let Some(found) = self.prints.piece(&piece) else {
            return;
        };
        if !search.add(Evidence::THIS_FILE, &piece, found.print) {
            return;
        }
        let is_header = piece.kind == PieceKind::Header;
        if matches!(
            piece.kind,
            PieceKind::Code | PieceKind::Value | PieceKind::Type
        ) {
            for import in imports_used(&found.spans, self.prints) {
                self.add_own(import, search);
            }
        }
        search.pending.push_back(Passage {
            scope: piece.name,
            spans: found.spans,
            is_header,
        });
    }

    fn add_foreign(&self, path: &RepoPath, name: &str, user: &Passage, search: &mut Search) {
        let has_room = search.context.len() <= MAX_OTHER_FILES;
        if !has_room && !search.context.contains_key(path.as_str()) {
            return;
        }
        let source = self.checker.source(path);
        let Some(prints) = source.as_ref().and_then(|it| it.fingerprints()) else {
            return;
        };
        for piece in self.pieces_of(name, prints, user) {
            if let Some(found) = prints.piece(&piece) {
                search.add(path.as_str(), &piece, found.print);
            }
        }
    }

    /// An import of everything counts if something is used from the file or folder that it names.
    fn add_wildcard_imports(&self, search: &mut Search) {
        let files: Vec<RepoPath> = search
            .context
            .keys()
            .filter_map(|it| RepoPath::new(it))
            .collect();
        for import in self.prints.imports().filter(|it| it.starts_with('*')) {
            let mut words = text::words(import);
            let is_used = words.any(|word| files.iter().any(|file| module_name(file) == word));
            if is_used && search.root != Evidence::WHOLE_FILE {
                self.add_own(PieceKind::Import.of(import), search);
            }
        }
    }
}

impl Search<'_> {
    fn is_full(&self) -> bool {
        self.context.values().map(|it| it.len()).sum::<usize>() >= MAX_PIECES
    }

    /// The stamp has the root's own text already, and the headers around it.
    fn is_within_or_around_root(&self, name: &str) -> bool {
        let root = self.root;
        root == Evidence::WHOLE_FILE
            || name == root
            || is_member(name, root)
            || is_member(root, name)
    }

    /// Returns whether the piece is new.
    fn add(&mut self, file: &str, piece: &Piece, print: String) -> bool {
        let pieces = self.context.entry(file.to_owned()).or_default();
        pieces.insert(piece.to_string(), print).is_none()
    }
}
