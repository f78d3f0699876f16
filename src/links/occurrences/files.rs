//! The files that hold a name, in the order in which they are worth reading.

use std::cmp::Reverse;
use std::rc::Rc;

use rayon::prelude::*;

use super::Sought;
use crate::index::{Field, FileId};
use crate::lang::{Symbol, module_name, nearness_of};
use crate::links::{Links, owner_of};
use crate::repo::{FileText, RepoPath};
use crate::text::{self, Tokeniser};

const MARKUP: &str = "vue html htm svelte astro";
const TEMPLATE_FOLDERS: &str = "templates template views layouts partials emails prompts";

impl Links<'_> {
    /// Its own, then source before tests. Of those, first the ones that name its owner or its module,
    /// then the nearest. Prose runs nothing.
    pub(super) fn files_holding(&self, sought: &Sought, names: &[String]) -> Vec<FileId> {
        if sought.is_local {
            return vec![sought.file];
        }
        let index = self.index;
        let mut files: Vec<FileId> = names
            .iter()
            .flat_map(|it| self.files_spelling(it))
            .collect();
        files.sort_unstable();
        files.dedup();
        files.retain(|&it| {
            let role = index.role(it);
            role.is_code || !role.is_doc || is_template(index.path(it))
        });
        let owner = owner_of(sought.qualified).map(Symbol::last_name);
        let naming_owner =
            self.files_spelling(owner.unwrap_or(module_name(index.path(sought.file))));
        let home = index.path_order(sought.file);
        files.sort_by_cached_key(|&file| {
            let path = index.path_order(file);
            let role = index.role(file);
            (
                file != sought.file,
                role.is_derived,
                role.is_secondary(),
                !self.are_of_one_family(sought.file, file),
                naming_owner.binary_search(&file).is_err(),
                Reverse(nearness_of(home, path)),
                path,
            )
        });
        files
    }

    /// In order. For an identifier, also those that have it in another case style.
    fn files_spelling(&self, name: &str) -> Vec<FileId> {
        if let Some(tag) = name.strip_prefix('<') {
            let longest = tag.split('-').max_by_key(|it| it.len());
            let files = self.files_with(Field::PlainWords, longest.unwrap_or_default());
            let is_markup = |it: &FileId| text::is_listed(self.index.path(*it).extension(), MARKUP);
            return files.filter(is_markup).collect();
        }
        let word = text::words(name).next().unwrap_or_default();
        if text::is_plain_word(word) {
            return self.files_with(Field::PlainWords, word).collect();
        }
        let term = Tokeniser::default().whole_term(word);
        self.files_with(Field::Text, &term).collect()
    }

    /// One file is searched for many of another's symbols, so its text is kept.
    pub(super) fn texts_of(&self, files: &[FileId]) -> Vec<Rc<FileText>> {
        let index = self.index;
        let mut texts = self.texts.borrow_mut();
        let unread = files.iter().copied().filter(|it| !texts.contains_key(it));
        let unread: Vec<FileId> = unread.collect();
        let read: Vec<FileText> = unread
            .par_iter()
            .with_min_len(8)
            .map(|&it| index.text(it))
            .collect();
        texts.extend(unread.into_iter().zip(read.into_iter().map(Rc::new)));
        files.iter().map(|file| texts[file].clone()).collect()
    }
}

/// Whether a file of prose is rendered by the program.
fn is_template(path: &RepoPath) -> bool {
    let mut folders = path.folder().split('/');
    path.extension() == "mdx" || folders.any(|it| text::is_listed(it, TEMPLATE_FOLDERS))
}
