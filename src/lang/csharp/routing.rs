//! ASP.NET's attributes and minimal APIs, and `HttpClient`.

use crate::lang::Symbol;
use crate::lang::web::{Does, NO_ROUTING, Routing};

pub const ROUTING: Routing = Routing {
    calls: &[
        ("Map{verb} MapMethods", Does::Route),
        ("MapGroup", Does::Group),
        ("Map*", Does::Extension),
        ("IEndpointRouteBuilder RouteGroupBuilder", Does::Router),
        ("Uri Format", Does::FormatUrl),
        ("{verb}*", Does::Request),
    ],
    annotations: &[("Http{verb} Route", Does::Route)],
    annotation_kind: Some("attribute"),
    paths: "template pattern",
    names: "Name",
    absolute_starts: &["/", "~/"],
    fill_in,
    ..NO_ROUTING
};

fn fill_in(path: &str, action: &Symbol) -> Option<String> {
    let class = Symbol::last_name(action.owner()?);
    let controller = class.strip_suffix("Controller").unwrap_or(class);
    let name = action.name();
    let name = name.strip_suffix("Async").unwrap_or(name);
    Some(
        path.replace("[controller]", controller)
            .replace("[action]", name),
    )
}
