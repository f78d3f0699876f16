//! The links from where a URL is requested to the handler of its route.

use super::{Extent, FileLine, FlowGraph, Link, LinkKind, Node};
use crate::index::{Field, keys};
use crate::links::routes::HandledRoute;

impl FlowGraph<'_> {
    pub(super) fn requests_from(&self, node: Node, found: &mut Vec<Link>) {
        let links = &self.links;
        for (number, request) in links.facts(node.file).requests.iter().enumerate() {
            if node.holds(request.within, request.line)
                && links
                    .files_with(Field::Members, keys::ROUTES)
                    .next()
                    .is_some()
                && let Some(route) = links.route_of(node.file, number)
            {
                let verb = route.verb.or(request.verb);
                let to = links.handler(route, request.verb);
                found.push(request_link(
                    node,
                    to,
                    request.line,
                    HandledRoute { route, verb },
                ));
            }
        }
    }

    pub(super) fn requests_into(&self, handler: Node) -> Vec<Link> {
        let routes = self.links.routes_to(handler);
        let sites = self.links.requests_to(handler, &routes).into_iter();
        let links = sites.map(|site| {
            let from = Node::whole(site.file, site.within);
            request_link(from, handler, site.line, site.to)
        });
        links.collect()
    }

    /// As [`FlowGraph::incoming`], where a closure that handles a route counts as a function of its
    /// own.
    pub fn links_into(&self, node: Node) -> Vec<Link> {
        let mut links = match (node.id(), node.extent) {
            (_, Extent::Closure(..) | Extent::Route(_)) => self.requests_into(node),
            (Some(id), _) => self.incoming(id).links,
            (None, _) => Vec::new(),
        };
        for link in &mut links {
            if let Some(handler) = self.handler_around(link) {
                link.from = handler;
                if link.kind == LinkKind::Closure {
                    link.kind = LinkKind::Call;
                    link.bound_at = None;
                }
            }
        }
        links
    }

    pub(super) fn handler_around(&self, link: &Link) -> Option<Node> {
        let Node { file, symbol, .. } = link.from;
        self.links.handler_around(file, symbol, link.line)
    }
}

fn request_link(from: Node, to: Node, line: u32, by: HandledRoute) -> Link {
    let declared = FileLine {
        file: by.route.file,
        line: by.route.line,
    };
    Link::new(from, to, LinkKind::Request, line).through(&by.to_string(), declared)
}
