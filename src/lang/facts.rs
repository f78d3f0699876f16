//! What one file says about itself. Nothing here depends on another file, so an edit rewrites one
//! entry.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::web::WebFacts;
use super::{Arity, Handover, Reference, Symbol, Trigger, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// In source order, so that an owner comes before its members.
    pub symbols: Vec<Symbol>,
    /// The packages or namespaces that it declares, as dotted names.
    pub packages: Vec<String>,
    /// In the order of their names.
    pub variables: Vec<Variable>,
    pub bases: Vec<Base>,
    pub imports: Vec<Import>,
    pub calls: Vec<Call>,
    pub handovers: Vec<Handover>,
    pub triggers: Vec<Trigger>,
    pub reads: Vec<Read>,
    /// The names that it declares or imports somewhere, in order.
    pub bound_names: Vec<CompactString>,
    pub web: WebFacts,
    /// The file was too large or too tangled to parse.
    pub is_unread: bool,
}

/// A field, or a variable at the top of the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub qualified: String,
    pub value: Value,
}

/// A type extends, implements, embeds or is another name for `base`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// The type's qualified name. It may be defined in another file.
    pub of: String,
    pub base: Value,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// As written. Empty for the file itself, as when a name is exported under another.
    pub module: String,
    /// The names to follow from that module to the thing imported.
    pub members: Vec<String>,
    pub binds: Binds,
    pub by: By,
    /// The qualified name of the symbol that it stands in; empty at the top of the file.
    pub scope: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Binds {
    Name(String),
    Everything,
    /// Everything, in every file of the project.
    Everywhere,
    Nothing,
}

/// How an import's module is found. All but the first are a framework's conventions, and are not
/// reported when they lead nowhere.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum By {
    Language,
    /// As by the language, though it may be any dotted string.
    String,
    /// The nearest file whose path ends so, with or without its extensions.
    PathEnding,
    /// Every file in the folder at this path.
    Folder,
    /// The file that defines the first member, under a folder of the module's name if there is one.
    Definition,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    /// `None` for a plain `name()`.
    pub on: Option<Value>,
    pub usage: Usage,
    pub arity: Option<Arity>,
    pub line: u32,
    /// The innermost symbol around the call, as an index into the symbols.
    pub within: Option<u32>,
    /// The first line of the outermost closure around it, within that symbol.
    pub closure: Option<u32>,
    /// The receiver is known to be of its very type, having just been constructed.
    pub is_on_new: bool,
}

/// A name that is used without being called.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub name: CompactString,
    pub on: Option<Value>,
    pub line: u32,
    /// The innermost symbol around it, as an index into the symbols.
    pub within: Option<u32>,
    pub is_assigned: bool,
}

/// Strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Usage {
    Call,
    /// Named, where a language lets a file use another without importing it.
    Mention,
}

impl Facts {
    pub fn unread() -> Facts {
        Facts {
            is_unread: true,
            ..Facts::default()
        }
    }

    /// A symbol's qualified name with its package before it.
    pub fn full_name(&self, symbol: &Symbol) -> String {
        let package = symbol
            .package
            .map_or("", |number| &self.packages[usize::from(number)]);
        Symbol::join(package, &symbol.qualified)
    }

    /// Replaces each receiver, result and variable's value for which `change` has another.
    pub(super) fn change_values(&mut self, change: impl Fn(&Value) -> Option<Value>) {
        let receivers = self.calls.iter_mut().filter_map(|it| it.on.as_mut());
        let owners = self.reads.iter_mut().filter_map(|it| it.on.as_mut());
        let results = self.symbols.iter_mut().filter_map(|it| it.returns.as_mut());
        let held = self.variables.iter_mut().map(|it| &mut it.value);
        for value in receivers.chain(owners).chain(results).chain(held) {
            if let Some(changed) = change(value) {
                *value = changed;
            }
        }
    }

    /// The qualified name of the symbol that a call is in; empty at the top of the file.
    pub fn scope_of(&self, call: &Call) -> &str {
        self.scope(call.within)
    }

    pub fn scope(&self, within: Option<u32>) -> &str {
        within.map_or("", |number| &self.symbols[number as usize].qualified)
    }
}

impl Import {
    pub(super) fn new(module: &str, members: &[&str], binds: Binds) -> Import {
        let members = members.iter().map(|&name| name.to_owned()).collect();
        Import {
            module: module.to_owned(),
            members,
            binds,
            by: By::Language,
            scope: String::new(),
        }
    }

    /// Imports the last name of a dotted path, or with `*` as that name, everything before it.
    pub(super) fn dotted(path: &str, alias: Option<&str>) -> Import {
        match path.rsplit_once('.').unwrap_or((".", path)) {
            (module, "*") => Import::new(module, &[], Binds::Everything),
            (module, name) => Import::new(
                module,
                &[name],
                Binds::Name(alias.unwrap_or(name).to_owned()),
            ),
        }
    }

    /// A module that is used where it is required, as in `require("a").b()`, under a name that no
    /// code can spell.
    pub(super) fn in_place(module: &str) -> Import {
        Import::new(module, &[], Binds::Name(Import::name_in_place(module)))
    }

    pub(super) fn name_in_place(module: &str) -> String {
        format!("require:{}", module.replace(['.', ' '], "/"))
    }

    /// For a class that a framework names in a string, so that it hides no import.
    pub(super) fn name_in_string(class: &str) -> String {
        format!("route:{class}")
    }

    pub(super) fn link(by: By, module: &str, members: &[&str]) -> Import {
        Import {
            by,
            ..Import::new(module, members, Binds::Nothing)
        }
    }
}

impl Binds {
    pub fn name(&self) -> Option<&str> {
        match self {
            Binds::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl Call {
    pub(super) fn plain(name: &str, usage: Usage, line: u32) -> Call {
        Call {
            name: name.to_owned(),
            on: None,
            usage,
            arity: None,
            line,
            within: None,
            closure: None,
            is_on_new: false,
        }
    }

    pub fn of_reference(callee: &Reference, line: u32, within: Option<u32>) -> Call {
        Call {
            on: callee.on.clone(),
            within,
            ..Call::plain(&callee.name, Usage::Call, line)
        }
    }

    /// A call that a framework makes, or that stands outside the grammar.
    pub(super) fn of_member(on: Value, name: &str, line: u32) -> Call {
        Call {
            on: Some(on),
            ..Call::plain(name, Usage::Call, line)
        }
    }
}
