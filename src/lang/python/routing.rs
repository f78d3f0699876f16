//! FastAPI, Flask and Django with its REST framework, and their clients.

use crate::lang::web::{Does, NO_ROUTING, Resource, Routing, Verb};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("path add_resource", Does::Route),
        ("re_path url", Does::RouteByRegex),
        ("add_api_route add_route add_url_rule", Does::RouteForGet),
        ("register", Does::Resource(&VIEW_SET)),
        ("FastAPI Flask Blueprint *Router", Does::Router),
        ("include_router register_blueprint mount", Does::Mount),
        ("include", Does::Include),
        ("urls", Does::Same),
        ("as_view", Does::View),
        ("reverse reverse_lazy url_for url_path_for", Does::NamedUrl),
        (
            "{verb}* request open stream websocket_connect",
            Does::Request,
        ),
    ],
    annotations: &[
        ("{verb} route api_route websocket", Does::RouteForGet),
        ("action", Does::Action),
    ],
    annotations_need_a_router: true,
    router_names: "app bp blueprint",
    paths: "path url rule route url_path",
    prefixes: "prefix url_prefix",
    handlers: "view view_func",
    replacing_prefix: Some("url_prefix"),
    base_has_action,
    ..NO_ROUTING
};

fn base_has_action(base: &str, action: &str) -> bool {
    match (base, base.strip_suffix("ModelMixin")) {
        ("ReadOnlyModelViewSet", _) => matches!(action, "list" | "retrieve"),
        ("ViewSet" | "GenericViewSet", _) => false,
        (_, Some(own)) => action.ends_with(&own.to_lowercase()),
        _ => true,
    }
}

const VIEW_SET: Resource = Resource {
    actions: &[
        ("list", Verb::Get, "", "-list"),
        ("create", Verb::Post, "", "-list"),
        ("retrieve", Verb::Get, "{}", "-detail"),
        ("update", Verb::Put, "{}", "-detail"),
        ("partial_update", Verb::Patch, "{}", "-detail"),
        ("destroy", Verb::Delete, "{}", "-detail"),
    ],
    parameter: Some("<pk>"),
    is_inherited: true,
};
