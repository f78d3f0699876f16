//! Finds modules as a bundler would, and the packages of a workspace even before they are installed
//! or built.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use serde_json::Value;

use super::bundlers;
use crate::lang::{Files, Module, Resolver};
use crate::repo::RepoPath;

const EXTENSIONS: [&str; 12] = [
    ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue",
    ".svelte",
];
/// Prefixes that bundlers and frameworks map to a project's sources in files that only they can
/// read.
const USUAL_ALIASES: [(&str, &str); 5] = [
    ("$lib", "src/lib"),
    ("@/", "src/"),
    ("~/", "src/"),
    ("@/", ""),
    ("~/", ""),
];
const CONFIGS: [&str; 4] = [
    "tsconfig.json",
    "jsconfig.json",
    "tsconfig.app.json",
    "tsconfig.base.json",
];
const BUILD_FOLDERS: [&str; 6] = ["dist/", "lib/", "build/", "out/", "esm/", "cjs/"];

pub struct NodeResolver<'a> {
    files: &'a dyn Files,
    with_tsconfig: oxc_resolver::Resolver,
    /// A tsconfig that extends a package which is not installed fails every lookup; this one still
    /// works.
    plain: oxc_resolver::Resolver,
    /// The packages in the repository, by name.
    packages: OnceCell<HashMap<String, WorkspacePackage>>,
    aliases: RefCell<HashMap<RepoPath, Vec<PathAlias>>>,
}

struct WorkspacePackage {
    folder: String,
    manifest: Value,
}

/// A prefix of a module's name, with the start of the path that it stands for.
struct PathAlias {
    prefix: String,
    target: String,
}

impl<'a> NodeResolver<'a> {
    pub fn new(files: &'a dyn Files) -> NodeResolver<'a> {
        let options = ResolveOptions {
            extensions: owned(&EXTENSIONS),
            // TypeScript sources import each other by the names they will have once compiled.
            extension_alias: vec![
                (".js".to_owned(), owned(&[".ts", ".tsx", ".js", ".jsx"])),
                (".jsx".to_owned(), owned(&[".tsx", ".jsx"])),
                (".mjs".to_owned(), owned(&[".mts", ".mjs"])),
                (".cjs".to_owned(), owned(&[".cts", ".cjs"])),
            ],
            condition_names: owned(&["source", "import", "require", "node"]),
            main_fields: owned(&["source", "module", "main"]),
            ..ResolveOptions::default()
        };
        let with_tsconfig = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            ..options.clone()
        };
        NodeResolver {
            files,
            with_tsconfig: oxc_resolver::Resolver::new(with_tsconfig),
            plain: oxc_resolver::Resolver::new(options),
            packages: OnceCell::new(),
            aliases: RefCell::default(),
        }
    }

    fn as_installed(&self, importer: &RepoPath, name: &str) -> Option<RepoPath> {
        let repo = self.files.repo();
        let importer = repo.absolute(importer);
        let folder = importer.parent()?;
        let found = self
            .with_tsconfig
            .resolve_file(&importer, name)
            .or_else(|_| self.plain.resolve(folder, name));
        repo.relative(found.ok()?.path())
            .filter(|path| self.files.contains(path))
    }

    /// By the `paths` of a config that could not be loaded whole, or by a usual alias.
    fn by_alias(&self, importer: &RepoPath, name: &str) -> Option<RepoPath> {
        for folder in importer.folders() {
            for config in CONFIGS {
                if let Some(config) = self.files.existing(folder, config)
                    && let Some(file) = self.by_stated_alias(&config, name)
                {
                    return Some(file);
                }
            }
        }
        let project = self.files.nearest(importer, "package.json")?;
        if let Some(file) = self.by_bundler_alias(&project, name) {
            return Some(file);
        }
        USUAL_ALIASES.iter().find_map(|&(prefix, target)| {
            let rest = name.strip_prefix(prefix)?;
            self.source(project.folder(), &format!("{target}{rest}"))
        })
    }

    fn by_bundler_alias(&self, project: &RepoPath, name: &str) -> Option<RepoPath> {
        let mut known = self.aliases.borrow_mut();
        let aliases = known
            .entry(project.clone())
            .or_insert_with(|| self.read_bundler_aliases(project.folder()));
        aliases.iter().find_map(|alias| {
            let rest = name.strip_prefix(&alias.prefix)?;
            let is_whole = rest.is_empty() || rest.starts_with('/');
            is_whole.then(|| self.source(project.folder(), &format!("{}{rest}", alias.target)))?
        })
    }

    fn read_bundler_aliases(&self, folder: &str) -> Vec<PathAlias> {
        let mut aliases = Vec::new();
        for stem in bundlers::CONFIG_STEMS {
            for extension in bundlers::CONFIG_EXTENSIONS {
                let config = self.files.existing(folder, &format!("{stem}.{extension}"));
                if let Some(text) = config.and_then(|it| self.files.text(&it)) {
                    let stated = bundlers::aliases(&text).into_iter();
                    aliases.extend(stated.map(|(prefix, target)| PathAlias { prefix, target }));
                }
            }
        }
        aliases
    }

    fn by_stated_alias(&self, config: &RepoPath, name: &str) -> Option<RepoPath> {
        let mut known = self.aliases.borrow_mut();
        let aliases = known
            .entry(config.clone())
            .or_insert_with(|| self.read_aliases(config).unwrap_or_default());
        aliases.iter().find_map(|alias| {
            let rest = name.strip_prefix(&alias.prefix)?;
            self.source("", &format!("{}{rest}", alias.target))
        })
    }

    fn read_aliases(&self, config: &RepoPath) -> Option<Vec<PathAlias>> {
        let json = self.read_json(config)?;
        let options = json.get("compilerOptions")?;
        let base_url = options.get("baseUrl").and_then(Value::as_str);
        let base = format!("{}/{}", config.folder(), base_url.unwrap_or("."));
        let mut aliases = Vec::new();
        let paths = options.get("paths").and_then(Value::as_object);
        for (pattern, targets) in paths.into_iter().flatten() {
            let Some(targets) = targets.as_array() else {
                continue;
            };
            for target in targets.iter().filter_map(Value::as_str) {
                aliases.push(PathAlias {
                    prefix: pattern.replace('*', ""),
                    target: format!("{base}/{}", target.replace('*', "")),
                });
            }
        }
        if base_url.is_some() {
            aliases.push(PathAlias {
                prefix: String::new(),
                target: format!("{base}/"),
            });
        }
        Some(aliases)
    }

    fn read_json(&self, path: &RepoPath) -> Option<Value> {
        crate::text::parse_json(&self.files.text(path)?).ok()
    }

    fn in_workspace(&self, name: &str) -> Option<RepoPath> {
        let end = name
            .match_indices('/')
            .nth(usize::from(name.starts_with('@')))
            .map_or(name.len(), |(at, _)| at);
        let (package_name, rest) = name.split_at(end);
        let packages = self.packages.get_or_init(|| self.find_packages());
        let package = packages.get(package_name)?;
        let subpath = rest.trim_start_matches('/');
        let stated = stated_entries(&package.manifest, rest);
        let unbuilt = stated.iter().filter_map(|entry| before_building(entry));
        let usual = [format!("src/{subpath}"), subpath.to_owned()];
        let mut entries = unbuilt
            .chain(usual)
            .chain(stated.iter().map(|&entry| entry.to_owned()));
        entries.find_map(|entry| self.source(&package.folder, &entry))
    }

    fn find_packages(&self) -> HashMap<String, WorkspacePackage> {
        let mut paths = self.files.named("package.json");
        // Where a fixture repeats a package's name, the one nearer the root stands.
        paths.sort_by_key(|path| std::cmp::Reverse((path.folders().count(), *path)));
        let mut packages = HashMap::new();
        for path in paths {
            if let Some(manifest) = self.read_json(path)
                && let Some(name) = manifest.get("name").and_then(Value::as_str)
            {
                let folder = path.folder().to_owned();
                packages.insert(name.to_owned(), WorkspacePackage { folder, manifest });
            }
        }
        packages
    }

    /// The source file at a path that may lack its extension, have a compiled one, or be a folder.
    fn source(&self, folder: &str, path: &str) -> Option<RepoPath> {
        let bare = [".d.ts", ".js", ".mjs", ".cjs"]
            .iter()
            .find_map(|compiled| path.strip_suffix(compiled))
            .unwrap_or(path);
        let starts = [
            bare.trim_end_matches('/').to_owned(),
            format!("{bare}/index"),
        ];
        let completed = starts
            .iter()
            .filter(|start| !start.is_empty())
            .flat_map(|start| EXTENSIONS.map(|it| format!("{start}{it}")));
        completed
            .chain([path.to_owned()])
            .find_map(|candidate| self.files.existing(folder, &candidate))
    }
}

fn owned(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

/// The files that a manifest gives for `rest`, which follows the package's name in an import.
fn stated_entries<'v>(manifest: &'v Value, rest: &str) -> Vec<&'v str> {
    let is_main = rest.trim_start_matches('/').is_empty();
    let mut entries = Vec::new();
    if let Some(exports) = manifest.get("exports") {
        let exported = exports.get(format!(".{rest}"));
        if exported.is_some() {
            strings_in(exported, &mut entries);
        } else if is_main && exports.get(".").is_none() {
            strings_in(Some(exports), &mut entries);
        }
    }
    if is_main {
        for key in ["source", "module", "main", "types"] {
            strings_in(manifest.get(key), &mut entries);
        }
    }
    entries
}

/// Where the source of a file in a build folder usually is.
fn before_building(entry: &str) -> Option<String> {
    let entry = entry.trim_start_matches("./");
    let rest = BUILD_FOLDERS
        .iter()
        .find_map(|built| entry.strip_prefix(built))?;
    Some(format!("src/{rest}"))
}

fn strings_in<'v>(value: Option<&'v Value>, all: &mut Vec<&'v str>) {
    match value {
        Some(Value::String(string)) => all.push(string),
        Some(Value::Object(conditions)) => {
            for inner in conditions.values() {
                strings_in(Some(inner), all);
            }
        }
        _ => {}
    }
}

impl Resolver for NodeResolver<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        if let Some(installed) = self.as_installed(importer, name) {
            return Some(Module::File(installed));
        }
        if name.starts_with('.') {
            return None;
        }
        self.by_alias(importer, name)
            .or_else(|| self.in_workspace(name))
            .map(Module::File)
    }
}
