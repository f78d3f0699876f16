//! What one file says about HTTP: the routes that it declares, the routers that it mounts and the
//! URLs that it requests. Prefixes and constants may lie in other files, so the index joins them.

mod pattern;
mod rules;

use serde::{Deserialize, Serialize};

use super::{Reference, Step};
pub use pattern::{Fit, Pattern, Requested, literal_segments};
pub use rules::{Does, NO_ROUTING, Resource, Routing};

/// A file's further routes, mounts or requests are left out.
pub const MAX_PER_FILE: usize = 5000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WebFacts {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    pub requests: Vec<Request>,
    /// The variables that hold a part of a URL and the functions that return one, by qualified
    /// name.
    pub constants: Vec<(String, Url)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub on: Router,
    /// `None` for any.
    pub verb: Option<Verb>,
    pub path: Url,
    /// By which code asks for its URL; empty for none.
    pub name: String,
    pub handler: Handler,
    pub line: u32,
    /// The innermost symbol around it, as an index into the symbols.
    pub within: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Handler {
    /// The symbol that the route is within.
    Annotated,
    /// The first of these that the repository defines. A wrapper comes after what it wraps.
    Named(Vec<Reference>),
    /// A method, or its class where a library's base class supplies it.
    Inherited(Reference),
    /// By its first and last line.
    Closure(u32, u32),
}

/// What routes are added to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Router {
    /// Made in this file, at this token.
    Local(u32),
    /// A variable, a module, or a function that makes a router or is given one.
    Named(Reference),
    /// The function around it, or else the file.
    Around,
    /// The class around it.
    Controller,
    /// Every class that has routes.
    Controllers,
    /// By the end of its path.
    File(String),
    /// By its name in an import.
    Module(String),
    /// The application, if a file has this path and some extension.
    Project(String),
    Root,
}

/// The routes of `child` lie under `prefix`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    /// `None` for a router's own prefix, which holds wherever it is mounted.
    pub parent: Option<Router>,
    pub child: Router,
    pub prefix: Url,
    pub replaces_own_prefix: bool,
    pub within: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// `None` if it is not written out.
    pub verb: Option<Verb>,
    pub url: Url,
    pub line: u32,
    pub within: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Url(pub Vec<UrlPart>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum UrlPart {
    /// With `{}` for what is only known at run time.
    Text(String),
    Constant(Reference),
    /// The path of the route of this name.
    Route(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verb {
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Head,
    Options,
}

impl Handler {
    /// What it calls the function or the class that handles the route.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Handler::Named(all) => all.iter().map(|it| it.name.as_str()).collect(),
            Handler::Inherited(method) => match method.on.as_ref().and_then(|it| it.last_step()) {
                Some(Step::Name(class) | Step::Member(class)) => vec![&method.name, class],
                _ => vec![&method.name],
            },
            Handler::Annotated | Handler::Closure(..) => Vec::new(),
        }
    }
}

impl Verb {
    pub const ALL: [Verb; 7] = [
        Verb::Get,
        Verb::Post,
        Verb::Put,
        Verb::Patch,
        Verb::Delete,
        Verb::Head,
        Verb::Options,
    ];

    pub fn name(self) -> &'static str {
        ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"][self as usize]
    }

    /// In any case.
    pub fn named(word: &str) -> Option<Verb> {
        let mut all = Verb::ALL.into_iter();
        all.find(|verb| verb.name().eq_ignore_ascii_case(word))
    }

    /// Splits `GET /a` into its two parts. Other text has no verb.
    pub fn split_off(text: &str) -> (Option<Verb>, &str) {
        match text.split_once(' ') {
            Some((word, path)) if Verb::named(word).is_some() => {
                (Verb::named(word), path.trim_start())
            }
            _ => (None, text),
        }
    }
}

impl Url {
    /// How a part of a path is shown that any segments fit.
    pub const ANY_SEGMENTS: &str = "…";

    pub fn text(text: &str) -> Url {
        let mut url = Url::default();
        url.push_text(text);
        url
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push_text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(UrlPart::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(UrlPart::Text(text.to_owned())),
        }
    }

    pub fn append(&mut self, more: &Url) {
        for part in &more.0 {
            match part {
                UrlPart::Text(text) => self.push_text(text),
                other => self.0.push(other.clone()),
            }
        }
    }

    /// With a slash between the two, which may double one.
    pub fn join(&self, rest: &Url) -> Url {
        let mut joined = self.clone();
        if !self.is_empty() && !rest.is_empty() {
            joined.push_text("/");
        }
        joined.append(rest);
        joined
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            UrlPart::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn has_slash(&self) -> bool {
        self.texts().any(|text| text.contains('/'))
    }

    pub fn starts_with(&self, start: &str) -> bool {
        matches!(self.0.first(), Some(UrlPart::Text(text)) if text.starts_with(start))
    }
}

/// A route's name without the namespaces before it.
pub fn short_route_name(name: &str) -> &str {
    name.rsplit([':', '.']).next().unwrap_or_default()
}
