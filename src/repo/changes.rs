//! Everything between the point where `HEAD` left a ref and the working tree, untracked files
//! included.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::{Checkout, GitUse, Repo, RepoPath, git};

pub struct ChangeSet<'a> {
    pub repo: &'a Repo,
    base: Option<String>,
    pub base_seconds: i64,
    pub paths: BTreeSet<RepoPath>,
    /// Outer ones first.
    submodules: Vec<Submodule>,
}

struct Submodule {
    /// It ends in `/`.
    folder: String,
    repo: Repo,
    /// The commit that the base names for it. `None` if it had none, or that was not fetched.
    base: Option<String>,
}

const UNTRACKED: [&str; 4] = ["ls-files", "--others", "--exclude-standard", "-z"];

impl<'a> ChangeSet<'a> {
    pub fn since(repo: &'a Repo, reference: &str) -> Result<ChangeSet<'a>> {
        ensure!(
            repo.git().is_some(),
            "{} is not in a git repository, so there is no commit to compare with",
            repo.root().display()
        );
        let new = git::paths(repo, &UNTRACKED)?;
        let name = format!("{reference}^{{commit}}");
        let commit = ask(repo, &["rev-parse", "--verify", "--end-of-options", &name]).ok();
        if commit.is_none() && reference == "HEAD" {
            let staged = git::paths(repo, &["ls-files", "-z"])?;
            return Ok(ChangeSet {
                repo,
                base: None,
                base_seconds: 0,
                paths: staged.into_iter().chain(new).collect(),
                submodules: Vec::new(),
            });
        }
        let commit = commit.with_context(|| {
            format!("git knows no commit `{reference}` here; in a shallow clone, fetch it first")
        })?;
        // A shallow clone may have both commits and no history between them.
        let base = ask(repo, &["merge-base", &commit, "HEAD"]).unwrap_or(commit);
        let edited = git::changed_since(repo, &base).with_context(|| not_fetched(&base))?;
        let log = ["log", "-1", "--no-show-signature", "--format=%ct"];
        let base_seconds = ask(repo, &[&log[..], &[&base, "--"]].concat())?.parse()?;
        Ok(ChangeSet {
            repo,
            base: Some(base),
            base_seconds,
            paths: edited.into_iter().chain(new).collect(),
            submodules: Vec::new(),
        })
    }

    /// Also counts what changed inside the submodules. Where the earlier commit of one cannot be
    /// had, that is all of its files.
    pub fn with_submodules(mut self) -> Result<ChangeSet<'a>> {
        for folder in Checkout::of(self.repo, GitUse::Ask).submodules {
            let repo = Repo::at(&self.repo.root().join(&folder), None)?;
            let named = self.commit_named_for(&folder);
            let base = named.filter(|it| ask(&repo, &["cat-file", "-e", it]).is_ok());
            let mut changed = git::paths(&repo, &UNTRACKED)?;
            match &base {
                Some(base) => changed.extend(git::changed_since(&repo, base)?),
                None => changed.extend(git::paths(&repo, &["ls-files", "-z"])?),
            }
            let within = changed
                .iter()
                .filter_map(|it| RepoPath::within(&folder, it.as_str()));
            self.paths.extend(within);
            self.submodules.push(Submodule { folder, repo, base });
        }
        Ok(self)
    }

    fn commit_named_for(&self, folder: &str) -> Option<String> {
        let (repo, base, inner) = match self.submodule_around(folder) {
            Some((outer, inner)) => (&outer.repo, outer.base.as_ref()?, inner),
            None => (self.repo, self.base.as_ref()?, folder),
        };
        let entry = format!("{base}:./{}", inner.trim_end_matches('/'));
        ask(repo, &["rev-parse", "--verify", &entry]).ok()
    }

    /// The innermost, with the rest of the path.
    fn submodule_around<'p>(&self, path: &'p str) -> Option<(&Submodule, &'p str)> {
        let mut inner_first = self.submodules.iter().rev();
        inner_first.find_map(|it| Some((it, path.strip_prefix(&it.folder)?)))
    }

    /// `None` before the first commit.
    pub fn base(&self) -> Option<&str> {
        self.base.as_deref()
    }

    /// False in a submodule that is new, or whose earlier commit was not fetched.
    pub fn knows_base_of(&self, path: &RepoPath) -> bool {
        let around = self.submodule_around(path.as_str());
        around.is_none_or(|(submodule, _)| submodule.base.is_some())
    }

    /// `None` if there was no such file.
    pub fn file_before(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        if let Some((submodule, inner)) = self.submodule_around(path.as_str()) {
            let inner = RepoPath::listed(inner.to_owned());
            let base = submodule.base.as_ref();
            return Ok(base.and_then(|base| git::file_at(&submodule.repo, base, &inner)));
        }
        let Some(base) = &self.base else {
            return Ok(None);
        };
        let bytes = git::file_at(self.repo, base, path);
        ensure!(
            bytes.is_some() || !git::has_file(self.repo, base, path),
            not_fetched(base)
        );
        Ok(bytes)
    }

    /// Those files below `folder` that the base had and that `is_wanted`, with their bytes there.
    pub fn files_before(
        &self,
        folder: &str,
        is_wanted: impl Fn(&RepoPath) -> bool,
    ) -> Result<Vec<(RepoPath, Vec<u8>)>> {
        let Some(base) = &self.base else {
            return Ok(Vec::new());
        };
        let list = ["ls-tree", "-r", "-z", "--name-only", base, "--", folder];
        let mut paths = git::paths(self.repo, &list).with_context(|| not_fetched(base))?;
        paths.retain(is_wanted);
        let contents = git::files_at(self.repo, base, &Vec::from_iter(&paths))
            .with_context(|| not_fetched(base))?;
        let mut files = Vec::new();
        for (path, bytes) in paths.into_iter().zip(contents) {
            files.push((path, bytes.with_context(|| not_fetched(base))?));
        }
        Ok(files)
    }
}

fn ask(repo: &Repo, args: &[&str]) -> Result<String> {
    let said = git::ask(repo, args)?;
    Ok(String::from_utf8_lossy(&said).trim().to_owned())
}

fn not_fetched(commit: &str) -> String {
    let commit = &commit[..commit.len().min(12)];
    format!(
        "git cannot read the files of {commit}. If this is a partial clone, \
         `git diff --shortstat {commit}` fetches them; coldstart never does"
    )
}
