//! The routes that one call declares for all the usual methods of a class.

use super::WebReader;
use super::calls::Arguments;
use crate::lang::web::{Handler, Resource, Route, Router, Url};
use crate::lang::{Reference, Step};

impl WebReader<'_> {
    pub fn read_resource(&mut self, name: usize, resource: &Resource) {
        let arguments = self.arguments(name);
        let start = self.start_of_chain(name);
        let [path, class, ..] = &arguments.positional[..] else {
            return;
        };
        if start == name || !self.is_router(start..name - 1) {
            return;
        }
        let Some((written, class)) = self
            .string(path.clone())
            .zip(self.controller(class.clone()))
        else {
            return;
        };
        let mut place = self.place_of_call(name);
        let (path, parameter) = nested_path(&written, resource);
        let mut later = self.calls_after(name);
        let is_shallow = later.any(|it| self.syntax.word(it) == "shallow");
        let own_name = written.rsplit('.').next().unwrap_or_default();
        let unnested = place.prefix.join(&Url::text(own_name));
        place.prefix = place.prefix.join(&Url::text(&path));
        let stated = arguments
            .labelled("basename")
            .and_then(|it| self.string(it));
        let base_name = stated.as_deref().or(written.rsplit('/').next());
        let only = self.listed("only", name, &arguments);
        let except = self.listed("except", name, &arguments).unwrap_or_default();
        for &(action, verb, path, name_ending) in resource.actions {
            let has_it = |list: &Vec<String>| list.iter().any(|it| it == action);
            if has_it(&except) || !only.as_ref().is_none_or(has_it) {
                continue;
            }
            let method = Reference {
                on: Some(class.clone()),
                name: action.to_owned(),
            };
            let (prefix, base_name) = if is_shallow && path.contains("{}") {
                (&unnested, Some(own_name))
            } else {
                (&place.prefix, base_name)
            };
            let path = Url::text(&path.replace("{}", &parameter));
            self.facts.routes.push(Route {
                on: place.router.clone(),
                verb: Some(verb),
                path: prefix.join(&path),
                name: [
                    &place.name_prefix,
                    base_name.unwrap_or_default(),
                    name_ending,
                ]
                .concat(),
                handler: if resource.is_inherited {
                    Handler::Inherited(method)
                } else {
                    Handler::Named(vec![method])
                },
                line: self.line(name),
                within: self.within(name),
            });
        }
        // The class may declare further actions.
        if resource.is_inherited
            && let Some(step @ (Step::Name(last) | Step::Member(last))) = class.last_step()
        {
            let class = Reference {
                on: class.before(step),
                name: last.to_owned(),
            };
            self.mount(&place, Router::Named(class), false, name);
        }
    }

    /// The strings in the option or the later call of this name.
    fn listed(&self, option: &str, name: usize, arguments: &Arguments) -> Option<Vec<String>> {
        let mut later = self.calls_after(name);
        let call = later.find(|&it| self.syntax.word(it) == option);
        let values = match call {
            Some(call) => self.arguments(call).positional,
            None => vec![arguments.labelled(option)?],
        };
        let items = values.into_iter().flat_map(|it| self.one_or_more(it));
        Some(items.filter_map(|it| self.string(it)).collect())
    }
}

/// `albums.songs` lies at `albums/{album}/songs`. Also returns the parameter of the last.
fn nested_path(written: &str, resource: &Resource) -> (String, String) {
    if let Some(parameter) = resource.parameter {
        return (written.to_owned(), parameter.to_owned());
    }
    let mut path = String::new();
    let mut parameter = String::new();
    for name in written.split('.') {
        if !path.is_empty() {
            path += &format!("/{parameter}/");
        }
        path += name;
        let plural = name.rsplit('/').next().unwrap_or_default();
        let singular = pluralizer::pluralize(plural, 1, false);
        parameter = format!("{{{}}}", singular.replace('-', "_"));
    }
    (path, parameter)
}
