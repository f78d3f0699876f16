//! Laravel, and the requests of its tests.

use crate::lang::web::{Does, NO_ROUTING, Resource, Routing, Verb};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("{verb} any match", Does::RouteOrRequest),
        ("resource", Does::Resource(&RESOURCE)),
        ("apiResource", Does::Resource(&API_RESOURCE)),
        ("prefix", Does::Group),
        ("group", Does::Mount),
        ("withRouting", Does::MountLabelled("api", "api")),
        ("name as", Does::Name),
        ("controller", Does::Controller),
        ("route", Does::NamedUrl),
        ("url sprintf base_path", Does::FormatUrl),
        ("{verb}* visit", Does::Request),
    ],
    router_names: "router",
    facade: Some("Route"),
    handlers: "uses",
    names: "as",
    concatenation: ".",
    default_action: Some("__invoke"),
    ..NO_ROUTING
};

/// The last two show forms, which an API has no use for.
const ACTIONS: &[(&str, Verb, &str, &str)] = &[
    ("index", Verb::Get, "", ".index"),
    ("store", Verb::Post, "", ".store"),
    ("show", Verb::Get, "{}", ".show"),
    ("update", Verb::Put, "{}", ".update"),
    ("update", Verb::Patch, "{}", ".update"),
    ("destroy", Verb::Delete, "{}", ".destroy"),
    ("create", Verb::Get, "create", ".create"),
    ("edit", Verb::Get, "{}/edit", ".edit"),
];
const RESOURCE: Resource = Resource {
    actions: ACTIONS,
    parameter: None,
    is_inherited: false,
};
const API_RESOURCE: Resource = Resource {
    actions: ACTIONS.split_at(ACTIONS.len() - 2).0,
    ..RESOURCE
};
