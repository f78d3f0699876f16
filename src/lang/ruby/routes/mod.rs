//! The routes of a Rails routes file, with the controllers and actions that they lead to. Nothing
//! is run, so both branches of a condition count.

mod scope;
mod statement;

use foldhash::HashMap;
use tree_sitter::Node;

use crate::lang::web::{Handler, MAX_PER_FILE, Mount, Route, Router, Url, Verb};
use crate::lang::{By, Call, Facts, Import, Reference, Step, Value, named_children, parse};
use crate::text::pascal_case;
use scope::{Scope, join_name, join_path};
use statement::{CODE, Statement};

/// Each action of a resource with its verb, and the place where it lies.
const ACTIONS: [(&str, Verb, &str); 8] = [
    ("index", Verb::Get, "collection"),
    ("create", Verb::Post, "collection"),
    ("new", Verb::Get, "new"),
    ("edit", Verb::Get, "member"),
    ("show", Verb::Get, "member"),
    ("update", Verb::Patch, "member"),
    ("update", Verb::Put, "member"),
    ("destroy", Verb::Delete, "member"),
];
const MAX_NESTING: usize = 48;
/// Concerns that use each other could otherwise multiply without end.
const MAX_STEPS: usize = 200_000;

struct Reader<'t, 'f> {
    text: &'t str,
    facts: &'f mut Facts,
    concerns: HashMap<&'t str, Node<'t>>,
    steps: usize,
}

/// What one route leads to, and from where.
struct Destination<'a> {
    path: String,
    name: String,
    controller: &'a str,
    action: &'a str,
}

pub fn read(text: &str, facts: &mut Facts) {
    // Its `get` and `post` look like those of a test.
    facts.web.requests.clear();
    let Some(tree) = parse(&tree_sitter_ruby::LANGUAGE.into(), text) else {
        return;
    };
    let mut reader = Reader {
        text,
        facts,
        concerns: HashMap::default(),
        steps: 0,
    };
    reader.read_inside(tree.root_node(), &Scope::default(), 0);
}

impl<'t> Reader<'t, '_> {
    fn read_inside(&mut self, node: Node<'t>, scope: &Scope<'t>, depth: usize) {
        for child in named_children(node) {
            self.steps += 1;
            let is_full = self.facts.web.routes.len() >= MAX_PER_FILE;
            if is_full || depth > MAX_NESTING || self.steps > MAX_STEPS {
                return;
            }
            match Statement::read(child, self.text) {
                Some(statement) => self.read_statement(statement, scope, depth + 1),
                None => self.read_inside(child, scope, depth + 1),
            }
        }
    }

    fn read_statement(&mut self, mut statement: Statement<'t>, scope: &Scope<'t>, depth: usize) {
        for outer in &scope.shared_options {
            statement.inherit(outer);
        }
        match statement.method {
            "resources" | "resource" => {
                for name in &statement.names {
                    let inner = scope.of_resource(&statement, name);
                    if let Some(block) = statement.block {
                        self.read_inside(block, &inner, depth);
                    }
                    self.read_concerns(
                        statement.list("concerns").unwrap_or_default(),
                        &inner,
                        depth,
                    );
                    self.add_actions(&statement, &inner);
                }
            }
            "concern" => self.concerns.extend(statement.name().zip(statement.block)),
            "concerns" => self.read_concerns(&statement.names, scope, depth),
            "draw" => self.facts.web.mounts.push(Mount {
                parent: Some(Router::Around),
                child: Router::File(format!(
                    "routes/{}.rb",
                    statement.name().unwrap_or_default()
                )),
                prefix: Url::text(&scope.nested().path),
                replaces_own_prefix: false,
                within: None,
            }),
            "root" | "match" => drop(self.add_single(&statement, scope)),
            method if Verb::named(method).is_some() => drop(self.add_single(&statement, scope)),
            _ => {
                if let Some(block) = statement.block {
                    self.read_inside(block, &scope.inside(&statement), depth);
                }
            }
        }
    }

    fn read_concerns(&mut self, names: &[&str], scope: &Scope<'t>, depth: usize) {
        for name in names {
            if let Some(&block) = self.concerns.get(name) {
                self.read_inside(block, scope, depth);
            }
        }
    }

    fn add_actions(&mut self, statement: &Statement, scope: &Scope) {
        for (action, verb, place) in ACTIONS {
            let lists_it = |key| statement.list(key).map(|it| it.contains(&action));
            let is_left_out = lists_it("only") == Some(false)
                || lists_it("except") == Some(true)
                || (action == "index" && statement.method == "resource");
            if is_left_out {
                continue;
            }
            let Scope {
                mut path, mut name, ..
            } = scope.on(place).nested();
            if action == "edit" {
                path += "/edit";
                name = join_name("edit", &name);
            }
            let destination = Destination {
                path,
                name,
                controller: scope.controller.as_deref().unwrap_or_default(),
                action,
            };
            self.add(&destination, Some(verb), &scope.folder, statement.line);
        }
    }

    /// `None` for one that leads to no controller, as a redirection does.
    fn add_single(&mut self, statement: &Statement, scope: &Scope) -> Option<()> {
        let mut scope = match statement.option("on") {
            Some(place) => scope.on(place),
            None => scope.clone(),
        };
        scope.enter_module(statement.option("module"));
        let is_root = statement.method == "root";
        let (written, target) = match statement.arrow {
            Some((path, target)) => (path, Some(target)),
            None if is_root => ("", statement.option("to").or(statement.name())),
            None => (statement.name()?, statement.option("to")),
        };
        if target == Some(CODE) || statement.block.is_some() {
            return None;
        }
        let plain = written.trim_matches('/');
        let stated = statement
            .option("controller")
            .or(scope.controller.as_deref());
        // Directly in a namespace, the controller is named after that.
        let own = format!("/{}", scope.folder.trim_end_matches('/'));
        let stated = stated.or((own.len() > 1).then_some(&own));
        let action = statement.option("action").or(target);
        let (controller, action) = match target.and_then(|it| it.split_once('#')) {
            Some(both) => both,
            None if action.is_none() && plain.contains('/') => plain.rsplit_once('/')?,
            None => (stated?, action.unwrap_or(plain)),
        };
        let is_a_word = plain
            .chars()
            .all(|c| c.is_alphanumeric() || "_-/".contains(c));
        let usual_name = if is_root {
            Some("root")
        } else {
            is_a_word.then_some(plain)
        };
        let own_name = statement.option("as").or(usual_name);
        let own_name = own_name.map(|it| it.replace(['/', '-'], "_"));
        let is_on_a_place = scope.resource.as_ref().is_some_and(|it| it.on.is_some());
        let outer = scope.nested();
        let destination = Destination {
            path: join_path(&outer.path, statement.option("path").unwrap_or(written)),
            name: match own_name {
                Some(own) if is_on_a_place => join_name(&own, &outer.name),
                Some(own) => join_name(&outer.name, &own),
                None => String::new(),
            },
            controller,
            action: &action.replace('-', "_"),
        };
        let verbs = match statement.method {
            "root" => &["get"][..],
            "match" => statement.list("via").unwrap_or(&["all"]),
            _ => &[statement.method],
        };
        for verb in verbs {
            self.add(
                &destination,
                Verb::named(verb),
                &scope.folder,
                statement.line,
            );
        }
        Some(())
    }

    fn add(&mut self, to: &Destination, verb: Option<Verb>, folder: &str, line: u32) {
        let controller = match to.controller.strip_prefix('/') {
            Some(rooted) => format!("{rooted}_controller"),
            None => format!("{folder}{}_controller", to.controller),
        };
        let file = Import::link(By::PathEnding, &format!("controllers/{controller}.rb"), &[]);
        if self.facts.imports.last() != Some(&file) {
            self.facts.imports.push(file);
        }
        let mut class = Value::root();
        for name in controller.split('/') {
            class = class.then(Step::Member(&pascal_case(name)));
        }
        let call = Call::of_member(class.clone(), to.action, line);
        if self.facts.calls.last() != Some(&call) {
            self.facts.calls.push(call);
        }
        self.facts.web.routes.push(Route {
            on: Router::Around,
            verb,
            path: Url::text(&to.path.replace("#{", "{")),
            name: to.name.clone(),
            handler: Handler::Named(vec![Reference {
                on: Some(class),
                name: to.action.to_owned(),
            }]),
            line,
            within: None,
        });
    }
}
