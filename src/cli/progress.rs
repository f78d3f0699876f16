//! A progress bar for work on many files. It draws only on a terminal, and only for work that takes
//! a while.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};

use crate::index::Progress;

const MIN_FILES: usize = 50;

struct LazyBar {
    bar: OnceLock<ProgressBar>,
    activity: &'static str,
}

pub fn on_terminal(activity: &'static str) -> Box<dyn Progress> {
    Box::new(LazyBar {
        bar: OnceLock::new(),
        activity,
    })
}

impl Progress for LazyBar {
    fn start(&self, files: usize) {
        if files >= MIN_FILES {
            let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} files")
                .expect("the template is valid");
            self.bar.get_or_init(|| {
                ProgressBar::new(files as u64)
                    .with_style(style)
                    .with_message(self.activity)
            });
        }
    }

    fn advance(&self) {
        if let Some(bar) = self.bar.get() {
            bar.inc(1);
        }
    }

    fn finish(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
