//! `net/http`, chi, gin and the routers that are used as they are.

use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("{VERB} HandlerFunc Handler MethodFunc Method", Does::Route),
        ("HandleFunc Handle", Does::RouteOrTree),
        ("{verb} Any", Does::RouteOrRequest),
        (
            "NewRouter NewServeMux Router ServeMux Mux Engine RouterGroup IRouter IRoutes Echo",
            Does::Router,
        ),
        ("Group PathPrefix", Does::Group),
        ("Route Mount Path", Does::Mount),
        ("StripPrefix", Does::Include),
        ("With Use", Does::Same),
        ("Methods", Does::Verbs),
        ("Sprintf", Does::FormatUrl),
        ("{verb}*", Does::Request),
    ],
    router_names: "r mux",
    ..NO_ROUTING
};
