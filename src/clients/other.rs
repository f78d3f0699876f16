//! Any other client: a guide for the user to point it at, and no hooks.

use super::install::plain_server;
use super::{Choices, Client, Hooks, Host, Install, InstallKind, Transport, guide};
use crate::repo::Repo;

pub struct Other;

impl Client for Other {
    fn name(&self) -> &'static str {
        "other"
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let text = guide::text(choices.transport);
        vec![Install::new(
            guide::ROOT_FILE,
            InstallKind::GuideFile { text },
        )]
    }

    fn still_to_approve(&self, _: &Repo, _: &Host, transport: Transport) -> Vec<String> {
        let mut steps = vec![format!("have your client load {}", guide::ROOT_FILE)];
        if transport == Transport::Mcp {
            steps.push(format!("add this MCP server to it: {}", plain_server()));
        }
        steps
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        None
    }
}
