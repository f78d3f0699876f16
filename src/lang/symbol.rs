//! A definition in a file, and the names by which people ask for it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Arity, Value};
use crate::repo::FileText;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    /// With its owners, joined by dots: `Session.request`.
    pub qualified: String,
    pub kind: Kind,
    /// From 1, inclusive, with any decorators or attributes.
    pub first_line: u32,
    pub last_line: u32,
    pub bytes: Range<u32>,
    /// The bytes after its decorators and before its body or value.
    pub header: Range<u32>,
    pub name_end: u32,
    /// As an index into the file's packages.
    pub package: Option<u16>,
    /// The function it is defined inside of, as an index into the symbols.
    pub local_to: Option<u32>,
    /// Other files cannot name it.
    pub is_private: bool,
    /// Naming it runs it, as with a property of Python.
    pub is_getter: bool,
    /// False for a prototype or an abstract method.
    pub has_body: bool,
    pub arity: Option<Arity>,
    pub returns: Option<Value>,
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
    Component,
    Service,
    Function,
    Method,
    Constructor,
    Property,
    Macro,
    Task,
    Constant,
    Variable,
    Field,
    Operation,
    Fragment,
    Table,
    View,
    Index,
    Trigger,
    Column,
    Section,
    Key,
    Element,
}

impl Symbol {
    /// With no place in a file yet.
    pub(super) fn new(qualified: String, kind: Kind) -> Symbol {
        Symbol {
            qualified,
            kind,
            first_line: 0,
            last_line: 0,
            bytes: 0..0,
            header: 0..0,
            name_end: 0,
            package: None,
            local_to: None,
            is_private: false,
            is_getter: false,
            has_body: true,
            arity: None,
            returns: None,
        }
    }

    /// Joins dotted names, either of which may be empty.
    pub fn join(owner: &str, name: &str) -> String {
        if owner.is_empty() || name.is_empty() {
            [owner, name].concat()
        } else {
            [owner, ".", name].concat()
        }
    }

    /// Its header on one line, as a page may show it.
    pub fn signature(&self, text: &FileText) -> String {
        on_one_line(&text.shown(self.header.start as usize..self.header.end as usize))
    }

    /// The same unmasked, from the text that is being parsed.
    pub(super) fn header_in(&self, text: &str) -> String {
        on_one_line(
            text.get(self.header.start as usize..self.header.end as usize)
                .unwrap_or_default(),
        )
    }

    /// The part of the signature after the name.
    pub fn parameters(&self, text: &FileText) -> String {
        // Where the name is an argument, as in `has_many :items, ..`, the other arguments are no
        // parameters.
        let parameters = on_one_line(&text.shown(self.name_end as usize..self.header.end as usize));
        if parameters.starts_with(',') {
            String::new()
        } else {
            parameters
        }
    }

    pub fn name_line(&self, text: &FileText) -> u32 {
        text.line_of((self.name_end as usize).saturating_sub(1))
    }

    /// All of it, from the text of its file.
    pub(super) fn source<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.span()).unwrap_or_default()
    }

    pub fn span(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }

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
        if self.first_line == self.last_line {
            format!("L{}", self.first_line)
        } else {
            format!("L{}-{}", self.first_line, self.last_line)
        }
    }

    /// A name as people write it (`A::b`, `A#b`, `b()`) in the form that symbols have.
    pub fn dotted(name: &str) -> String {
        let name = name.trim().trim_end_matches("()").replace("::", ".");
        // After a dot or at the start, `#` is part of a private JavaScript name.
        match name.split_once('#') {
            Some((owner, member)) if !owner.is_empty() && !owner.ends_with('.') => {
                format!("{owner}.{member}")
            }
            _ => name,
        }
    }

    /// The qualified names that `name` means: the one it spells in full, or else those that end
    /// with it.
    pub fn meant_by<'a>(name: &str, qualified: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let dotted = Symbol::dotted(name);
        // In a shell function's name, `::` is part of the word.
        let ending: Vec<&str> = qualified
            .filter(|&it| it == name || Symbol::ends_with_name(it, &dotted))
            .collect();
        match ending.iter().find(|&&qualified| qualified == dotted) {
            Some(&exact) => vec![exact],
            None => ending,
        }
    }

    /// Whether `qualified` is `name`, alone or behind its owners.
    pub fn ends_with_name(qualified: &str, name: &str) -> bool {
        qualified
            .strip_suffix(name)
            .is_some_and(|owners| owners.is_empty() || owners.ends_with('.'))
    }
}

fn on_one_line(written: &str) -> String {
    let joined = written.split_whitespace().collect::<Vec<_>>().join(" ");
    let tidy = joined
        .replace("( ", "(")
        .replace(", )", ")")
        .replace(" )", ")");
    tidy.trim_end_matches("=>")
        .trim_end_matches([':', '=', ',', ' '])
        .to_owned()
}

impl Kind {
    /// In the order of the variants.
    const NAMES: [(Kind, &str); 28] = [
        (Kind::Class, "class"),
        (Kind::Struct, "struct"),
        (Kind::Enum, "enum"),
        (Kind::Interface, "interface"),
        (Kind::Trait, "trait"),
        (Kind::Type, "type"),
        (Kind::Module, "module"),
        (Kind::Component, "component"),
        (Kind::Service, "service"),
        (Kind::Function, "function"),
        (Kind::Method, "method"),
        (Kind::Constructor, "constructor"),
        (Kind::Property, "property"),
        (Kind::Macro, "macro"),
        (Kind::Task, "task"),
        (Kind::Constant, "constant"),
        (Kind::Variable, "variable"),
        (Kind::Field, "field"),
        (Kind::Operation, "operation"),
        (Kind::Fragment, "fragment"),
        (Kind::Table, "table"),
        (Kind::View, "view"),
        (Kind::Index, "index"),
        (Kind::Trigger, "trigger"),
        (Kind::Column, "column"),
        (Kind::Section, "section"),
        (Kind::Key, "key"),
        (Kind::Element, "element"),
    ];

    pub(super) fn from_name(name: &str) -> Option<Kind> {
        Kind::NAMES
            .into_iter()
            .find(|&(_, known)| known == name)
            .map(|(kind, _)| kind)
    }

    pub fn name(self) -> &'static str {
        Kind::NAMES[self as usize].1
    }

    pub fn is_callable(self) -> bool {
        matches!(
            self,
            Kind::Function
                | Kind::Method
                | Kind::Constructor
                | Kind::Property
                | Kind::Macro
                | Kind::Task
        )
    }

    pub fn is_value(self) -> bool {
        matches!(self, Kind::Constant | Kind::Variable | Kind::Field)
    }

    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Class | Struct | Enum | Interface | Trait | Type | Component | Service | Table | View
        )
    }

    /// Part of a document or of settings, which code does not refer to by that name.
    pub fn is_outline(self) -> bool {
        matches!(
            self,
            Kind::Column | Kind::Section | Kind::Key | Kind::Element
        )
    }
}
