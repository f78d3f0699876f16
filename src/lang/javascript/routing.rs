//! Express and the frameworks that declare routes as it does, NestJS, and their clients.

use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("{verb} all", Does::RouteOrRequest),
        ("express Router Express Hono fastify Fastify", Does::Router),
        ("basePath", Does::Group),
        ("use route register mount", Does::Mount),
        ("routes", Does::Same),
        ("setGlobalPrefix", Does::GlobalPrefix),
        ("bind", Does::View),
        ("URL Request NextRequest", Does::FormatUrl),
        (
            "{verb}* fetch* *Fetch axios request ajax inject goto visit useSWR",
            Does::Request,
        ),
    ],
    annotations: &[
        ("{verb} All Controller", Does::Route),
        ("Sse", Does::RouteForGet),
    ],
    router_names: "app server fastify routes",
    ..NO_ROUTING
};
