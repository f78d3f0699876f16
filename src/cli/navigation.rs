//! Runs the commands that ask about the code. The first four count every millisecond.

use std::io::{self, Read};

use anyhow::{Context, Result};

use super::args::{self, Place};
use super::output;
use crate::answers::{Exit, MAX_QUERY_BYTES, Workspace, consumers, find, gs, trace, why};
use crate::rank::Standing;
use crate::text;

pub fn find(args: args::Find, place: &Place) -> Result<Exit> {
    let query = if args.terms == ["-"] {
        query_from_stdin()?
    } else {
        args.terms.join(" ")
    };
    let request = find::Request {
        query,
        paths: args.path,
        standing: if args.tests {
            Standing::TestsLevel
        } else {
            Standing::TestsLower
        },
        max: args.max.get(),
        page: args.page.get(),
        name_terms: args.via,
    };
    answer_and_end(place, |workspace| {
        args.format.print(&find::find(workspace, request)?)
    })
}

pub fn gs(args: args::Gs, place: &Place) -> Result<Exit> {
    let request = gs::Request {
        file: args.file,
        symbols: args.symbol,
        matching: args.r#match,
        view: args.view,
        is_for_a_page: !args.format.json,
    };
    answer_and_end(place, |workspace| {
        args.format.print_or_error(gs::gs(workspace, request))
    })
}

pub fn trace(args: args::Trace, place: &Place) -> Result<Exit> {
    let request = trace::Request {
        names: args.names,
        diff: args.diff,
        depth: args.depth,
        budget: args.budget,
    };
    answer_and_end(place, |workspace| {
        args.format
            .print_or_error(trace::trace(workspace, &request))
    })
}

pub fn why(args: &args::Why, place: &Place) -> Result<Exit> {
    answer_and_end(place, |workspace| {
        let reasons = why::why(workspace, &args.file, args.symbol.as_deref());
        args.format.print_or_error(reasons)
    })
}

pub fn consumers(args: args::Consumers, place: &Place) -> Result<Exit> {
    let mut paths = [args.paths, args.files].concat();
    paths.retain(|path| !path.is_empty());
    let counts = consumers::consumers(&place.workspace()?, paths)?;
    args.format.print(&counts)
}

/// Returns only with an error.
fn answer_and_end(place: &Place, answer: impl FnOnce(&Workspace) -> Result<Exit>) -> Result<Exit> {
    // Handing each piece of work to a sleeping thread would take longer than most pieces do.
    let _ = rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .build_global();
    let workspace = place.workspace()?;
    output::end_now(answer(&workspace)?)
}

fn query_from_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    // Enough beyond the limit for it to be noticed, also in UTF-16.
    let most = MAX_QUERY_BYTES as u64 * 2 + 4;
    io::stdin()
        .take(most)
        .read_to_end(&mut bytes)
        .context("cannot read the query from standard input")?;
    let decoded = text::decode_source(&bytes)
        .context("standard input is not text; pipe in words, an issue or a stack trace")?;
    Ok(decoded.text.into_owned())
}
