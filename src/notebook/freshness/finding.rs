//! One thing that has changed, and where it is today.

use std::fmt;

use serde::Serialize;

use crate::lang::{Fingerprints, Piece, PieceKind, Symbol};
use crate::repo::RepoPath;
use crate::text;

const NAME_BYTES: usize = 80;
const MAX_RANGES: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// Empty if it is about a file as a whole.
    pub symbol: String,
    /// Where it is today; `None` if it is gone, and for an import.
    pub lines: Option<String>,
    #[serde(skip_serializing_if = "is_definition")]
    pub kind: PieceKind,
    /// Unless it is in the claim's own file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// Why nothing can be said of what the claim uses in that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
}

fn is_definition(kind: &PieceKind) -> bool {
    matches!(kind, PieceKind::Code | PieceKind::Type)
}

impl Finding {
    pub fn gone(name: &str) -> Finding {
        Finding {
            symbol: name.to_owned(),
            lines: None,
            kind: PieceKind::Code,
            path: None,
            unchecked: None,
        }
    }

    pub fn of_symbol(name: &str, now: &Fingerprints) -> Finding {
        let lines = now.get(name).map(|symbol| {
            let each: Vec<String> = symbol.definitions.iter().map(Symbol::lines).collect();
            each.join(" ")
        });
        Finding {
            lines,
            ..Finding::gone(name)
        }
    }

    pub fn of_piece(piece: &Piece, now: &Fingerprints) -> Finding {
        let mut finding = Finding::of_symbol(&piece.name, now);
        finding.kind = piece.kind;
        if is_definition(&piece.kind) {
            return finding;
        }
        let spans = now.piece(piece).map(|it| it.spans).unwrap_or_default();
        let mut starts: Vec<u32> = spans.iter().map(|it| now.line_of(it.start)).collect();
        starts.sort_unstable();
        starts.dedup();
        if !starts.is_empty() || piece.kind != PieceKind::Header {
            let shown: Vec<String> = starts
                .iter()
                .take(MAX_RANGES)
                .map(|it| format!("L{it}"))
                .collect();
            finding.lines = (!shown.is_empty()).then(|| shown.join(" "));
        }
        finding
    }

    /// It is gone, unless there is a reason why it was not compared.
    pub fn of_used_file(path: &RepoPath, unchecked: Option<String>) -> Finding {
        Finding {
            path: Some(path.clone()),
            unchecked,
            ..Finding::gone("")
        }
    }

    pub fn is_definition(&self) -> bool {
        is_definition(&self.kind)
    }

    pub fn is_gone(&self) -> bool {
        self.is_definition() && self.lines.is_none() && self.unchecked.is_none()
    }

    pub fn piece(&self) -> Piece {
        self.kind.of(&self.symbol)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = text::clip(&self.symbol, NAME_BYTES);
        let mut words = vec![match self.kind {
            PieceKind::Code | PieceKind::Type => name.into_owned(),
            PieceKind::Header => format!("header around {name}"),
            PieceKind::Directive => "directive".to_owned(),
            PieceKind::Import => format!("import {name}"),
            PieceKind::Value => format!("value of {name}"),
        }];
        if let Some(path) = &self.path {
            words.extend((!self.symbol.is_empty()).then(|| "in".to_owned()));
            words.push(path.to_string());
        }
        words.extend(self.lines.clone());
        if let Some(reason) = &self.unchecked {
            words.push(format!("({reason})"));
        } else if self.is_gone() {
            words.push("is gone".to_owned());
        }
        f.write_str(words.join(" ").trim_start())
    }
}
