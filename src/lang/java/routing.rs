//! Spring and its clients, in any language of the JVM.

use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("method", Does::Verbs),
        ("format URI create", Does::FormatUrl),
        ("{verb}* uri exchange multipart", Does::Request),
    ],
    annotations: &[
        ("{verb}Mapping RequestMapping", Does::Route),
        ("FeignClient", Does::Client),
    ],
    paths: "value path",
    ..NO_ROUTING
};
