//! How a language's web frameworks and HTTP clients are described. Each language has its own
//! description in `routing.rs`.

use super::Verb;
use crate::lang::Symbol;

/// Names are set off by blanks. In one, `{verb}` stands for a verb in any case, `{VERB}` for one in capitals, and a `*` at
/// either end for any text.
pub type Rules = &'static [(&'static str, Does)];

pub struct Routing {
    pub calls: Rules,
    /// The same for decorators, annotations and attributes.
    pub annotations: Rules,
    /// The node kind of an annotation that has no `@`.
    pub annotation_kind: Option<&'static str>,
    /// An annotation declares a route only as a method of a router.
    pub annotations_need_a_router: bool,
    /// The names that people give routers, for those whose type is not written.
    pub router_names: &'static str,
    /// A class on which routes are declared, wherever they then lie.
    pub facade: Option<&'static str>,
    /// The labels of arguments.
    pub paths: &'static str,
    pub prefixes: &'static str,
    pub verbs: &'static str,
    pub handlers: &'static str,
    pub names: &'static str,
    /// The label of a prefix that takes the place of a router's own.
    pub replacing_prefix: Option<&'static str>,
    /// The operator that joins strings.
    pub concatenation: &'static str,
    /// The method that handles a route which names only a class.
    pub default_action: Option<&'static str>,
    /// How a path starts that ignores its class's prefix.
    pub absolute_starts: &'static [&'static str],
    /// Fills in what a path leaves to the name of its handler.
    pub fill_in: fn(&str, &Symbol) -> Option<String>,
    /// Whether a library's base class of this name may have a resource's method of that name.
    pub base_has_action: fn(&str, &str) -> bool,
}

#[derive(Clone, Copy)]
pub enum Does {
    /// Takes a path and a handler. The verbs are in its name or its arguments, or else it takes any.
    Route,
    /// The same with `GET` by default.
    RouteForGet,
    /// The same with a regular expression for a path.
    RouteByRegex,
    /// The same where a path that ends in a slash takes all below it.
    RouteOrTree,
    /// A route if it is called on a router with a handler, and otherwise a request.
    RouteOrRequest,
    /// Takes a path and calls such as `get(show).delete(drop)`.
    RouteOfVerbs,
    /// A further action of the resource whose class it is in.
    Action,
    Resource(&'static Resource),
    /// Makes a router, or is the type of one.
    Router,
    /// Gives a router whose routes lie under a prefix.
    Group,
    /// Puts the routers or closures that it is given under a prefix. With a path alone, it gives
    /// what the handlers of that path are added to.
    Mount,
    /// Mounts the file under this label at this path.
    MountLabelled(&'static str, &'static str),
    /// Stands in a handler's place, and holds a router.
    Include,
    /// Gives the router that it is called on.
    Same,
    /// A method of the repository's that adds routes to the router that it is called on.
    Extension,
    /// Gives the prefix of all annotated classes.
    GlobalPrefix,
    /// Names a route, or starts the names of a group's.
    Name,
    /// Gives the class whose methods a group's routes name.
    Controller,
    /// Limits a route to verbs.
    Verbs,
    /// Gives the handler in a class.
    View,
    /// The annotated class declares requests and not routes.
    Client,
    /// Requests a URL, by default with `GET`.
    Request,
    /// Gives the URL of the route that its first argument names.
    NamedUrl,
    /// The same for the route whose name its own starts with.
    UrlHelper,
    /// Gives its first argument, as a URL or with values put in.
    FormatUrl,
}

/// The routes that one call declares for a class.
pub struct Resource {
    /// Each method with its verb, its path and the end of its name. `{}` is the record's parameter.
    pub actions: &'static [(&'static str, Verb, &'static str, &'static str)],
    /// The parameter, or `None` for the singular of the resource's name.
    pub parameter: Option<&'static str>,
    /// A library's base class has the methods.
    pub is_inherited: bool,
}

pub const NO_ROUTING: Routing = Routing {
    calls: &[],
    annotations: &[],
    annotation_kind: None,
    annotations_need_a_router: false,
    router_names: "",
    facade: None,
    paths: "path url",
    prefixes: "prefix",
    verbs: "method methods",
    handlers: "handler",
    names: "name",
    replacing_prefix: None,
    concatenation: "+",
    default_action: None,
    absolute_starts: &[],
    fill_in: |_, _| None,
    base_has_action: |_, _| true,
};

impl Does {
    /// By the first rule that has the name, with the verb in that name.
    pub fn of(rules: Rules, name: &str) -> Option<(Does, Option<Verb>)> {
        for &(names, does) in rules {
            for listed in names.split(' ') {
                if let Some((before, after)) = listed.split_once("{verb}") {
                    let rest = name.strip_prefix(before);
                    if let Some(verb) = rest.and_then(|it| verb_before(after, it)) {
                        return Some((does, Some(verb)));
                    }
                } else if listed == "{VERB}" {
                    if let Some(verb) = Verb::named(name).filter(|it| it.name() == name) {
                        return Some((does, Some(verb)));
                    }
                } else if fits(listed, name) {
                    return Some((does, None));
                }
            }
        }
        None
    }
}

fn fits(listed: &str, name: &str) -> bool {
    match (listed.strip_prefix('*'), listed.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => listed == name,
    }
}

/// A `*` after a verb starts a new word, so that `header` holds no `head`.
fn verb_before(after: &str, name: &str) -> Option<Verb> {
    Verb::ALL.into_iter().find(|verb| {
        let Some((start, rest)) = name.split_at_checked(verb.name().len()) else {
            return false;
        };
        let is_new_word = rest.is_empty() || rest.starts_with(|c: char| !c.is_lowercase());
        start.eq_ignore_ascii_case(verb.name()) && (rest == after || (after == "*" && is_new_word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_a_verb_or_any_text() {
        let rules: Rules = &[("Map{verb} {verb}* *Router", Does::Route)];
        let verb = |name| Does::of(rules, name).map(|(_, verb)| verb);
        assert_eq!(verb("MapPut"), Some(Some(Verb::Put)));
        assert_eq!(verb("postJson"), Some(Some(Verb::Post)));
        assert_eq!(verb("APIRouter"), Some(None));
        assert_eq!(verb("header"), None);
        assert_eq!(verb("MapPuts"), None);
    }
}
