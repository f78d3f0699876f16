//! What each feature is worth. A new fit is pasted here, and nowhere else.

use super::Features;

pub const WEIGHTS: Features = Features {
    // Fitted on question sets.
    first_pass: 1.0,
    title: 0.3,
    subjects: 0.6,
    path: 0.8,
    name: 0.7,
    other_folders: -0.8,
    neighbours: 1.0,
    passage: 0.7,
    symbol: 0.7,
    comments: 0.5,
    logic: 1.0,
    language: 1.0,
    siblings: 0.5,
    history: 4.0,
    test: -2.3,
    doc_or_derived: -0.8,
    not_code: -0.5,
    // Set by hand, for kinds of query that the sets lack.
    quoted: 6.0,
    mentioned: 6.0,
    noted: 2.0,
    routed: 4.0,
    superseded: -1.5,
    passes_on: -1.5,
};
