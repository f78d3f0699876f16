//! The requests of Rails's tests. Its routes have a language of their own, which `routes` reads.

use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("*_path *_url", Does::UrlHelper),
        ("{verb} visit", Does::Request),
    ],
    ..NO_ROUTING
};
