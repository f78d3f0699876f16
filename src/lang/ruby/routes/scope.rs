//! What the blocks around a Rails route give to it: a path, a name and a controller.

use super::statement::Statement;

#[derive(Clone, Default)]
pub struct Scope<'t> {
    pub path: String,
    /// The parts of a helper's name, joined by `_`.
    pub name: String,
    /// Empty, or ending with a slash.
    pub folder: String,
    pub controller: Option<String>,
    pub resource: Option<Resource>,
    /// The path and the name without the resources around, where a shallow one has its records.
    outer: (String, String),
    is_shallow: bool,
    pub shared_options: Vec<Statement<'t>>,
}

/// Each place is a path and a name.
#[derive(Clone)]
pub struct Resource {
    pub collection: (String, String),
    pub member: (String, String),
    pub new: (String, String),
    nested: (String, String),
    /// Where the routes of the present block lie, if it says so.
    pub on: Option<(String, String)>,
}

impl<'t> Scope<'t> {
    /// Inside `namespace`, `scope`, `controller` and the blocks that only set conditions.
    pub fn inside(&self, statement: &Statement<'t>) -> Scope<'t> {
        let namespace = statement.name().filter(|_| statement.method == "namespace");
        let mut scope = self.clone();
        let mut path = statement.option("path").or(namespace);
        match statement.method {
            "namespace" => scope = self.nested(),
            "scope" => path = path.or(statement.name()),
            "controller" => scope.controller = statement.name().map(str::to_owned),
            "with_options" => scope.shared_options.insert(0, statement.clone()),
            "shallow" => scope.is_shallow = true,
            "member" | "collection" | "new" => return self.on(statement.method),
            _ => {}
        }
        if !matches!(statement.method, "namespace" | "scope") {
            return scope;
        }
        let name = statement.option("as").or(namespace).unwrap_or_default();
        if path.is_some() && scope.resource.is_some() {
            let on = scope.resource.as_ref().and_then(|it| it.on.clone());
            match on {
                Some(place) => (scope.path, scope.name) = place,
                None => scope = scope.nested(),
            }
            scope.resource = None;
        }
        let path = path.unwrap_or_default();
        scope.path = join_path(&scope.path, path);
        scope.name = join_name(&scope.name, name);
        scope.outer = (
            join_path(&scope.outer.0, path),
            join_name(&scope.outer.1, name),
        );
        scope.is_shallow |= statement.option("shallow") == Some("true");
        scope.enter_module(statement.option("module").or(namespace));
        if let Some(controller) = statement.option("controller") {
            scope.controller = Some(controller.to_owned());
        }
        scope
    }

    pub fn enter_module(&mut self, module: Option<&str>) {
        if let Some(module) = module.filter(|it| !it.is_empty()) {
            self.folder.extend([module, "/"]);
        }
    }

    /// Under one record of the resource around, if there is one.
    pub fn nested(&self) -> Scope<'t> {
        let mut scope = self.clone();
        if let Some(resource) = scope.resource.take() {
            (scope.path, scope.name) = resource.on.unwrap_or(resource.nested);
        }
        scope
    }

    pub fn on(&self, place: &str) -> Scope<'t> {
        let mut scope = self.clone();
        if let Some(resource) = &mut scope.resource {
            resource.on = Some(match place {
                "member" => resource.member.clone(),
                "new" => resource.new.clone(),
                _ => resource.collection.clone(),
            });
        }
        scope
    }

    /// Inside `resources :name` or `resource :name`.
    pub fn of_resource(&self, statement: &Statement, name: &str) -> Scope<'t> {
        let is_many = statement.method == "resources";
        let mut scope = self.nested();
        scope.enter_module(statement.option("module"));
        scope.is_shallow |= statement.option("shallow") == Some("true");
        let plural = pluralizer::pluralize(name, 2, false);
        let usual = if is_many { name } else { &plural };
        scope.controller = Some(statement.option("controller").unwrap_or(usual).to_owned());

        let segment = statement.option("path").unwrap_or(name);
        let name = statement.option("as").unwrap_or(name);
        let own = (
            join_path(&scope.path, segment),
            join_name(&scope.name, name),
        );
        let mut resource = Resource {
            new: (join_path(&own.0, "new"), join_name("new", &own.1)),
            collection: own.clone(),
            member: own.clone(),
            nested: own,
            on: None,
        };
        if is_many {
            let singular = pluralizer::pluralize(name, 1, false);
            let parameter = statement.option("param").unwrap_or("id");
            let (path, prefix) = match scope.is_shallow {
                true => (&scope.outer.0, &scope.outer.1),
                false => (&scope.path, &scope.name),
            };
            let records = join_path(path, segment);
            let record = join_name(prefix, &singular);
            resource.member = (format!("{records}/:{parameter}"), record.clone());
            resource.nested = (format!("{records}/:{singular}_{parameter}"), record);
            resource.new.1 = join_name("new", &join_name(&scope.name, &singular));
            if singular == name {
                resource.collection.1 += "_index";
            }
        }
        scope.resource = Some(resource);
        scope
    }
}

pub fn join_path(start: &str, rest: &str) -> String {
    match rest.trim_start_matches('/') {
        "" => start.to_owned(),
        _ if rest.starts_with("(/") => format!("{start}{rest}"),
        rest => format!("{start}/{rest}"),
    }
}

pub fn join_name(start: &str, rest: &str) -> String {
    let parts = [start, rest].into_iter().filter(|it| !it.is_empty());
    parts.collect::<Vec<_>>().join("_")
}
