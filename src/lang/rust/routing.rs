//! axum and its clients.

use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("route", Does::RouteOfVerbs),
        ("nest merge", Does::Mount),
        ("method", Does::Verbs),
        ("format", Does::FormatUrl),
        ("{verb}* uri", Does::Request),
    ],
    ..NO_ROUTING
};
