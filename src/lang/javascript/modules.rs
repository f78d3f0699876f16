//! Finds modules as a bundler would, and the packages of a workspace even before they are installed
//! or built.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use serde_json::Value;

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
const BUILD_FOLDERS: [&str; 6] = ["dist/", "lib/", "build/", "out/", "esm/", "cjs/"];

pub struct Modules<'a> {
    files: &'a dyn Files,
    with_tsconfig: oxc_resolver::Resolver,
    /// A tsconfig that extends a package which is not installed fails every lookup; this one still
    /// works.
    plain: oxc_resolver::Resolver,
    /// The folder and manifest of each package in the repository, by name.
    packages: OnceCell<HashMap<String, (String, Value)>>,
    aliases: RefCell<HashMap<RepoPath, Vec<(String, String)>>>,
}

impl<'a> Modules<'a> {
    pub fn new(files: &'a dyn Files) -> Modules<'a> {
        let owned = |items: &[&str]| {
            items
                .iter()
                .map(|&item| item.to_owned())
                .collect::<Vec<_>>()
        };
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
        Modules {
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
        let configs = [
            "tsconfig.json",
            "jsconfig.json",
            "tsconfig.app.json",
            "tsconfig.base.json",
        ];
        let configs = importer
            .folders()
            .flat_map(|folder| configs.map(|config| self.files.existing(folder, config)));
        let stated = configs.flatten().find_map(|config| {
            let mut known = self.aliases.borrow_mut();
            let aliases = known
                .entry(config.clone())
                .or_insert_with(|| self.read_aliases(&config).unwrap_or_default());
            aliases.iter().find_map(|(prefix, target)| {
                self.source("", &format!("{target}{}", name.strip_prefix(prefix)?))
            })
        });
        stated.or_else(|| {
            let project = self
                .files
                .upwards(importer, "package.json")
                .into_iter()
                .next()?;
            let usual = |&(prefix, target)| {
                self.source(
                    project.folder(),
                    &format!("{target}{}", name.strip_prefix::<&str>(prefix)?),
                )
            };
            USUAL_ALIASES.iter().find_map(usual)
        })
    }

    /// Each prefix of a module's name, with the start of the path that it stands for.
    fn read_aliases(&self, config: &RepoPath) -> Option<Vec<(String, String)>> {
        let json = crate::text::parse_json(&self.files.text(config)?).ok()?;
        let options = json.get("compilerOptions")?;
        let base_url = options.get("baseUrl").and_then(Value::as_str);
        let base = format!("{}/{}", config.folder(), base_url.unwrap_or("."));
        let mut aliases = Vec::new();
        for (pattern, targets) in options
            .get("paths")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            let targets = targets
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let alias = |target: &str| {
                (
                    pattern.replace('*', ""),
                    format!("{base}/{}", target.replace('*', "")),
                )
            };
            aliases.extend(targets.map(alias));
        }
        aliases.extend(base_url.map(|_| (String::new(), format!("{base}/"))));
        Some(aliases)
    }

    fn in_workspace(&self, name: &str) -> Option<RepoPath> {
        let end = name
            .match_indices('/')
            .nth(usize::from(name.starts_with('@')))
            .map_or(name.len(), |(at, _)| at);
        let (folder, manifest) = self
            .packages
            .get_or_init(|| self.find_packages())
            .get(&name[..end])?;
        let subpath = name[end..].trim_start_matches('/');
        let mut stated = Vec::new();
        let exports = manifest.get("exports");
        let exported = exports.and_then(|exports| exports.get(format!(".{}", &name[end..])));
        strings_in(
            exported.or(exports.filter(|it| subpath.is_empty() && it.get(".").is_none())),
            &mut stated,
        );
        if subpath.is_empty() {
            ["source", "module", "main", "types"]
                .iter()
                .for_each(|key| strings_in(manifest.get(key), &mut stated));
        }
        let unbuilt = stated.iter().filter_map(|entry| {
            let entry = entry.trim_start_matches("./");
            Some(format!(
                "src/{}",
                BUILD_FOLDERS
                    .iter()
                    .find_map(|built| entry.strip_prefix(built))?
            ))
        });
        let usual = [format!("src/{subpath}"), subpath.to_owned()];
        let mut entries = unbuilt
            .chain(usual)
            .chain(stated.iter().map(|&entry| entry.to_owned()));
        entries.find_map(|entry| self.source(folder, &entry))
    }

    fn find_packages(&self) -> HashMap<String, (String, Value)> {
        let package = |path: &RepoPath| {
            let manifest = crate::text::parse_json(&self.files.text(path)?).ok()?;
            Some((
                manifest.get("name")?.as_str()?.to_owned(),
                (path.folder().to_owned(), manifest),
            ))
        };
        let mut manifests = self.files.named("package.json");
        // Where a fixture repeats a package's name, the one nearer the root stands.
        manifests.sort_by_key(|path| std::cmp::Reverse((path.folders().count(), *path)));
        manifests.into_iter().filter_map(package).collect()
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

fn strings_in<'v>(value: Option<&'v Value>, all: &mut Vec<&'v str>) {
    match value {
        Some(Value::String(string)) => all.push(string),
        Some(Value::Object(conditions)) => conditions
            .values()
            .for_each(|inner| strings_in(Some(inner), all)),
        _ => {}
    }
}

impl Resolver for Modules<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let unlinked = || {
            self.by_alias(importer, name)
                .or_else(|| self.in_workspace(name))
        };
        let found = self
            .as_installed(importer, name)
            .or_else(|| (!name.starts_with('.')).then(unlinked)?);
        found.map(Module::File)
    }
}
