//! What one file says about itself. Nothing here depends on another file, so an edit rewrites one entry.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// In source order, so that an owner comes before its members.
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Import>,
    pub calls: Vec<Call>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    /// With its owners, joined by dots: `Session.request`.
    pub qualified: String,
    pub kind: Kind,
    /// From 1, inclusive, with any decorators or attributes.
    pub first_line: u32,
    pub last_line: u32,
    pub bytes: Range<u32>,
    /// The types it extends, as dotted paths.
    pub bases: Vec<String>,
    /// The function it is defined inside of, as an index into the symbols.
    pub local_to: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Class,
    Struct,
    Enum,
    Interface,
    Trait,
    Type,
    Module,
    Function,
    Method,
    Macro,
    Constant,
    Variable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// As written. Empty for the file itself, as when a name is exported under another.
    pub module: String,
    /// The names to follow from that module to the thing imported.
    pub members: Vec<String>,
    pub binds: Binds,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Binds {
    Name(String),
    Everything,
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub receiver: Receiver,
    pub line: u32,
    /// The innermost symbol around the call, as an index into the symbols.
    pub within: Option<u32>,
}

/// What the file alone can tell about the thing that a call is made on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Receiver {
    /// A plain `name()`.
    Scope,
    /// A module or type, as a dotted path, or a value known to be of that type.
    Path(String),
    /// The bases of the type at this dotted path.
    BasesOf(String),
    Unknown,
}

impl Facts {
    pub fn symbols_named(&self, name: &str) -> Vec<&Symbol> {
        let meant = Symbol::meant_by(name, self.symbols.iter().map(|symbol| symbol.qualified.as_str()));
        self.symbols.iter().filter(|symbol| meant.contains(&symbol.qualified.as_str())).collect()
    }
}

impl Symbol {
    pub fn name(&self) -> &str {
        Symbol::last_name(&self.qualified)
    }

    pub fn last_name(qualified: &str) -> &str {
        qualified.rsplit('.').next().unwrap_or_default()
    }

    pub fn owner(&self) -> Option<&str> {
        self.qualified.rsplit_once('.').map(|(owner, _)| owner)
    }

    /// `L3` or `L3-9`.
    pub fn lines(&self) -> String {
        match self.first_line == self.last_line {
            true => format!("L{}", self.first_line),
            false => format!("L{}-{}", self.first_line, self.last_line),
        }
    }

    /// A name as people write it (`A::b`, `A#b`, `b()`) in the form that symbols have.
    pub fn dotted(name: &str) -> String {
        let name = name.trim().trim_end_matches("()").replace("::", ".");
        // After a dot or at the start, `#` is part of a private JavaScript name.
        match name.split_once('#') {
            Some((owner, member)) if !owner.is_empty() && !owner.ends_with('.') => format!("{owner}.{member}"),
            _ => name,
        }
    }

    /// The qualified names that `name` means: the one it spells in full, or else those that end with it.
    pub fn meant_by<'a>(name: &str, qualified: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let name = Symbol::dotted(name);
        let ending: Vec<&str> = qualified.filter(|qualified| Symbol::ends_with_name(qualified, &name)).collect();
        ending.iter().find(|&&qualified| qualified == name).map(|&exact| vec![exact]).unwrap_or(ending)
    }

    /// Whether `qualified` is `name`, alone or behind its owners.
    pub fn ends_with_name(qualified: &str, name: &str) -> bool {
        qualified.strip_suffix(name).is_some_and(|owners| owners.is_empty() || owners.ends_with('.'))
    }
}

impl Kind {
    const NAMES: [(Kind, &str); 12] = [
        (Kind::Class, "class"),
        (Kind::Struct, "struct"),
        (Kind::Enum, "enum"),
        (Kind::Interface, "interface"),
        (Kind::Trait, "trait"),
        (Kind::Type, "type"),
        (Kind::Module, "module"),
        (Kind::Function, "function"),
        (Kind::Method, "method"),
        (Kind::Macro, "macro"),
        (Kind::Constant, "constant"),
        (Kind::Variable, "variable"),
    ];

    pub(super) fn from_name(name: &str) -> Option<Kind> {
        Kind::NAMES.into_iter().find(|&(_, known)| known == name).map(|(kind, _)| kind)
    }

    pub fn name(self) -> &'static str {
        Kind::NAMES.into_iter().find(|&(kind, _)| kind == self).map_or("", |(_, name)| name)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Kind::Function | Kind::Method | Kind::Macro)
    }

    pub fn is_value(self) -> bool {
        matches!(self, Kind::Constant | Kind::Variable)
    }

    pub fn is_type(self) -> bool {
        !self.is_callable() && !self.is_value() && self != Kind::Module
    }
}

impl Import {
    pub(super) fn new(module: &str, members: &[&str], binds: Binds) -> Import {
        Import { module: module.to_owned(), members: members.iter().map(|&name| name.to_owned()).collect(), binds }
    }
}
