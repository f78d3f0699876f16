//! One conversation with an agent: what it touched, what it was shown, and what to tell it next.
//! Nothing here knows which client is speaking.

mod capture;
mod event;
mod recall;
pub mod shell;
mod state;

use anyhow::Result;

use crate::answers::Workspace;
use crate::repo::CaptureFilter;
pub use event::{Access, Action, Event, Moment, Touch};
pub use recall::{MAX_RECALLED, rehearse_recall};
use state::Session;

/// Takes note of an event. Returns the text to put before the agent, if there is any.
pub fn handle(workspace: &Workspace, event: &Event) -> Result<Option<String>> {
    let mut session = Session::open(workspace.repo(), &event.session, event.agent.as_deref())?;
    let mut blocks = Vec::new();
    session.note_head(workspace.repo());
    match &event.moment {
        Moment::SessionStart { context_is_empty } if *context_is_empty => session.state.shown.clear(),
        Moment::SessionStart { .. } => {}
        Moment::ToolUsed(action) => {
            let filter = CaptureFilter::load(workspace.repo());
            for touch in action.touches(&event.cwd, session.state.cwd.as_deref()) {
                let path = workspace
                    .repo()
                    .relative(&touch.path)
                    .filter(|path| workspace.repo().is_file(path) && !filter.excludes(path));
                path.into_iter().for_each(|path| session.record(path, touch.access));
            }
        }
        Moment::Prompt(prompt) => {
            let (notes, checker) = (workspace.notebook.load()?, workspace.checker());
            blocks.extend(recall::for_prompt(prompt, &notes, &checker, &mut session.state.shown));
            blocks.extend(capture::request(&mut session.state, &notes, &checker));
        }
    }
    session.state.cwd = Some(event.cwd.clone());
    session.save()?;
    Ok((!blocks.is_empty()).then(|| blocks.join("\n")))
}
