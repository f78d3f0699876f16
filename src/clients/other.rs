//! Any other client: a guide for the user to point it at, and no hooks.

use super::{Choices, Client, Hooks, Host, Transport, installed, npm_tool};
use crate::repo::Repo;
use crate::wiring::Wire;

pub struct Other;

impl Client for Other {
    fn names(&self) -> &'static [&'static str] {
        &["other", "others", "4"]
    }

    fn is_in_use(&self, _: &Repo, _: &Host) -> bool {
        false
    }

    fn wires(&self, _: &Repo, choices: Choices) -> Vec<Wire> {
        vec![installed::guide_file(
            npm_tool::GUIDE_FILE,
            installed::guide(choices.experience),
        )]
    }

    fn still_to_approve(&self, _: &Repo, _: &Host, experience: Transport) -> Vec<String> {
        let server = (experience == Transport::Mcp)
            .then(|| format!("add this MCP server to it: {}", installed::plain_server()));
        [format!("have your client load {}", npm_tool::GUIDE_FILE)]
            .into_iter()
            .chain(server)
            .collect()
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        None
    }
}
