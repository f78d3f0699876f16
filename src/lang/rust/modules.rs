//! Finds the file of a module, and the crates of a workspace.

use std::cell::OnceCell;
use std::collections::HashMap;

use toml_edit::DocumentMut;

use super::CHILD_PREFIX;
use crate::lang::{Files, Module, Resolver, module_name};
use crate::repo::RepoPath;

const TARGET_TABLES: [&str; 4] = ["bin", "test", "bench", "example"];

pub struct RustResolver<'a> {
    files: &'a dyn Files,
    crates: OnceCell<Crates>,
}

#[derive(Default)]
struct Crates {
    /// The root file of each library in the repository, by the names that code uses for it.
    libraries: HashMap<String, RepoPath>,
    /// The root files that manifests give a path for.
    stated_roots: Vec<RepoPath>,
}

impl Resolver for RustResolver<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let file = match name {
            "self" => Some(importer.clone()),
            "super" => self.parent(importer),
            "crate" => {
                std::iter::successors(Some(importer.clone()), |module| self.parent(module)).last()
            }
            _ => match name.strip_prefix(CHILD_PREFIX) {
                Some(child) => self.child(importer, child),
                None => self.crates().libraries.get(name).cloned(),
            },
        };
        file.map(Module::File)
    }

    fn submodule(&self, module: &RepoPath, name: &str) -> Option<RepoPath> {
        if name == "super" {
            self.parent(module)
        } else {
            None
        }
    }
}

impl<'a> RustResolver<'a> {
    pub fn new(files: &'a dyn Files) -> RustResolver<'a> {
        RustResolver {
            files,
            crates: OnceCell::new(),
        }
    }

    fn child(&self, parent: &RepoPath, name: &str) -> Option<RepoPath> {
        if name.ends_with(".rs") {
            return self.files.existing(parent.folder(), name);
        }
        let stem = parent.stem();
        // The last two serve `mod.rs` and crate roots, whose children lie beside them.
        let layouts = [
            format!("{stem}/{name}.rs"),
            format!("{stem}/{name}/mod.rs"),
            format!("{name}.rs"),
            format!("{name}/mod.rs"),
        ];
        layouts
            .iter()
            .find_map(|layout| self.files.existing(parent.folder(), layout))
    }

    fn parent(&self, module: &RepoPath) -> Option<RepoPath> {
        let roots = &self.crates().stated_roots;
        if matches!(module.name(), "lib.rs" | "main.rs") || roots.contains(module) {
            return None;
        }
        let folder = module
            .folders()
            .nth(usize::from(module.name() == "mod.rs"))?;
        let mut candidates = Vec::new();
        candidates.extend(self.files.existing("", &format!("{folder}.rs")));
        for name in ["mod.rs", "lib.rs", "main.rs"] {
            candidates.extend(self.files.existing(folder, name));
        }
        let usual = candidates.len();
        for root in roots {
            if root.folder() == folder && !candidates[..usual].contains(root) {
                candidates.push(root.clone());
            }
        }
        // A library and a program may share a folder.
        if candidates.len() > 1 {
            let declaration = format!("mod {};", module_name(module));
            for candidate in &candidates {
                let text = self.files.text(candidate).unwrap_or_default();
                if text.contains(&declaration) {
                    return Some(candidate.clone());
                }
            }
        }
        candidates.into_iter().next()
    }

    fn crates(&self) -> &Crates {
        self.crates.get_or_init(|| self.find_crates())
    }

    fn find_crates(&self) -> Crates {
        let mut crates = Crates::default();
        let mut renamed = Vec::new();
        for path in self.files.named("Cargo.toml") {
            if let Some(text) = self.files.text(path)
                && let Ok(manifest) = text.parse::<DocumentMut>()
            {
                self.add_targets(&manifest, path.folder(), &mut crates);
                renamed.extend(renamed_dependencies(&manifest));
            }
        }
        for (name, package) in renamed {
            if let Some(root) = crates.libraries.get(&package).cloned() {
                crates.libraries.entry(name).or_insert(root);
            }
        }
        crates
    }

    fn add_targets(&self, manifest: &DocumentMut, folder: &str, crates: &mut Crates) {
        let library = setting(manifest, "lib", "path");
        let name = setting(manifest, "lib", "name").or(setting(manifest, "package", "name"));
        if let Some(name) = name
            && let Some(root) = self.files.existing(folder, library.unwrap_or("src/lib.rs"))
        {
            crates.libraries.insert(name.replace('-', "_"), root);
        }
        let targets = TARGET_TABLES
            .iter()
            .filter_map(|key| manifest.get(key)?.as_array_of_tables())
            .flatten();
        let stated = targets.filter_map(|target| target.get("path")?.as_str());
        for file in stated.chain(library) {
            crates
                .stated_roots
                .extend(self.files.existing(folder, file));
        }
    }
}

fn setting<'a>(manifest: &'a DocumentMut, table: &str, key: &str) -> Option<&'a str> {
    manifest.get(table)?.get(key)?.as_str()
}

/// Each `name = { package = "other", path = ".." }`, as both names are spelt in code.
fn renamed_dependencies(manifest: &DocumentMut) -> impl Iterator<Item = (String, String)> {
    let holders = [Some(manifest.as_item()), manifest.get("workspace")]
        .into_iter()
        .flatten();
    let entries = holders
        .filter_map(|holder| holder.get("dependencies")?.as_table_like())
        .flat_map(|it| it.iter());
    let local = entries.filter(|(_, entry)| entry.get("path").is_some());
    local.filter_map(|(name, entry)| {
        Some((
            name.replace('-', "_"),
            entry.get("package")?.as_str()?.replace('-', "_"),
        ))
    })
}
