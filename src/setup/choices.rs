//! What a client's wiring in a project depends on, besides the flags.

use super::wires;
use crate::clients::{self, Choices, Client, Host, InstallKind, reach};
use crate::repo::Repo;

/// Those that keep the client as it is. `coming` are about to be wired.
pub fn standing(
    client: &dyn Client,
    coming: &[&'static dyn Client],
    repo: &Repo,
    host: &Host,
) -> Choices {
    Choices {
        transport: wires::installed_transport(client.installs(Choices::WIDEST), repo.root()),
        is_local: false,
        allows_section: !has_guide_file(coming, repo) && client.has_room_for_section(repo, host),
    }
}

/// Each client that has one also loads the user's instructions, and would see a section twice.
fn has_guide_file(coming: &[&'static dyn Client], repo: &Repo) -> bool {
    let wired = clients::all().filter(|&client| reach::is_wired_in(client, repo));
    let mut with_hooks = wired
        .chain(coming.iter().copied())
        .filter(|it| it.hooks().is_some());
    with_hooks.any(|client| {
        let installs = client.installs(Choices::WIDEST);
        installs
            .iter()
            .any(|it| matches!(it.kind, InstallKind::GuideFile { .. }))
    })
}
