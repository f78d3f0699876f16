//! Whether a requested URL fits a route's path, in whichever way its framework writes parameters.

/// Positions in a path are the bits of one number.
const MAX_SEGMENTS: usize = 60;
/// What a framework may take off the end of a path as the format of the response.
const FORMATS: [&str; 7] = ["json", "xml", "html", "rss", "atom", "csv", "txt"];
const HOLE: char = '\0';

/// A route's path.
#[derive(Debug)]
pub struct Pattern(Vec<Segment>);

#[derive(Debug)]
struct Segment {
    /// In lower case, with a [`HOLE`] for each parameter.
    text: String,
    is_optional: bool,
    /// Its parameter may be left out, as in `ping{format?}`.
    may_be_bare: bool,
    /// It takes any number of segments.
    is_rest: bool,
}

/// A URL as a test or a client writes it.
#[derive(Debug)]
pub struct Requested {
    /// As those of a pattern.
    segments: Vec<String>,
    /// It is relative, or starts with a value that is not known.
    has_a_base: bool,
}

/// The greater, the better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// It is not enough that a catch-all takes the URL.
    is_specific: bool,
    /// A client's base URL may supply a route's first segments, and a server take some off.
    left_out: std::cmp::Reverse<usize>,
    /// A bit for each literal segment, the first the highest.
    literals: u64,
    has_fixed_length: bool,
    literal_bytes: usize,
}

impl Fit {
    pub fn is_specific(self) -> bool {
        self.is_specific
    }

    pub fn is_exact(self) -> bool {
        self.left_out.0 == 0
    }
}

impl Pattern {
    pub fn new(path: &str) -> Pattern {
        let path = path.replace("(.:format)", "").replace("(/", "/(");
        let mut open_groups = 0;
        let mut segments = Vec::new();
        for written in split(&path).take(MAX_SEGMENTS) {
            let bare = written.trim_start_matches('(');
            open_groups += written.len() - bare.len();
            let is_in_a_group = open_groups > 0;
            let unclosed = bare.matches(')').count();
            let closed = unclosed.saturating_sub(bare.matches('(').count());
            open_groups = open_groups.saturating_sub(closed);
            let bare = if is_in_a_group {
                bare.trim_end_matches(')')
            } else {
                bare
            };
            segments.push(Segment::new(bare, is_in_a_group));
        }
        Pattern(segments)
    }

    /// Stands for a prefix that could not be worked out.
    pub const ANY_PREFIX: &str = "{*?}";

    /// Every URL that fits holds it. Empty if there is none.
    pub fn last_literal(&self) -> &str {
        let mut required = self.0.iter().rev().filter(|it| !it.is_optional);
        let literal = required.find(|it| !it.text.contains(HOLE));
        literal.map_or("", |it| without_format(&it.text))
    }

    pub fn fit(&self, url: &Requested) -> Option<Fit> {
        let all = &url.segments[..];
        let mut ways = vec![(0, 0)];
        // Without a literal in common, any URL would fit some route.
        let may_be_in_the_base = |it: &&Segment| {
            is_usual_prefix(&it.text) || (url.has_a_base && !it.text.contains(HOLE))
        };
        let leading = self.0.iter().take_while(may_be_in_the_base).count();
        for skipped in 1..=leading {
            if self.0[skipped..].iter().any(|it| !it.text.contains(HOLE)) {
                ways.push((skipped, 0));
            }
        }
        if !self.last_literal().is_empty() {
            let prefix = all.iter().take_while(|it| is_usual_prefix(it)).count();
            ways.extend((1..=prefix).map(|skipped| (0, skipped)));
        }
        let fitting = ways.into_iter();
        let fitting = fitting.filter(|&(own, theirs)| takes(&self.0[own..], &all[theirs..]));
        let left_out = fitting.map(|(own, theirs)| own + theirs).min()?;
        let mut literals = 0;
        for (at, segment) in self.0.iter().enumerate() {
            literals |= u64::from(!segment.text.contains(HOLE)) << (MAX_SEGMENTS - at);
        }
        let has_rest = self.0.iter().any(|it| it.is_rest);
        let texts = self.0.iter().map(|it| it.text.trim_matches(HOLE));
        Some(Fit {
            is_specific: self.0.is_empty() || literals != 0,
            has_fixed_length: !has_rest,
            left_out: std::cmp::Reverse(left_out),
            literals,
            literal_bytes: texts.map(str::len).sum(),
        })
    }
}

impl Segment {
    fn new(written: &str, is_optional: bool) -> Segment {
        let text = with_holes(written);
        let is_parameter = text.contains(HOLE);
        let marks = ["*", "...", ":path}", "<path:"];
        let is_rest = is_parameter && marks.iter().any(|it| written.contains(it));
        let has_mark = written.trim_end_matches('}').ends_with('?') || written.starts_with("[[");
        Segment {
            is_optional: is_optional || (has_mark && text.chars().eq([HOLE])),
            may_be_bare: has_mark,
            text,
            is_rest,
        }
    }

    fn takes(&self, requested: &str) -> bool {
        let Some((before, rest)) = self.text.split_once(HOLE) else {
            return self.text == requested;
        };
        let (middle, after) = rest.rsplit_once(HOLE).unwrap_or(("", rest));
        let between = requested.strip_prefix(before);
        let between = between.and_then(|it| it.strip_suffix(after));
        between.is_some_and(|it| {
            let has_middle = middle.split(HOLE).all(|text| it.contains(text));
            self.may_be_bare || (!it.is_empty() && (has_middle || it.contains(HOLE)))
        })
    }
}

impl Requested {
    /// `None` for a URL on somebody else's host.
    pub fn new(url: &str) -> Option<Requested> {
        let mut path = url.split(['?', '#']).next().unwrap_or_default();
        if let Some((_, rest)) = path.split_once("://") {
            let (host, rest) = rest.split_once('/').unwrap_or((rest, ""));
            if !is_own_host(host) {
                return None;
            }
            path = rest;
        }
        let mut segments: Vec<String> = split(path).take(MAX_SEGMENTS).map(with_holes).collect();
        let starts_with_a_base = path.starts_with(['{', '%']) && !url.contains("://");
        if starts_with_a_base && let Some(first) = segments.first_mut() {
            *first = first.trim_start_matches(HOLE).to_owned();
            segments.retain(|it| !it.is_empty());
            if segments.is_empty() {
                return None;
            }
        }
        // What is glued to the last word is the query.
        if let Some(last) = segments.last_mut()
            && last.trim_end_matches(HOLE).ends_with(char::is_alphanumeric)
        {
            last.truncate(last.trim_end_matches(HOLE).len());
        }
        let has_a_base = !path.starts_with('/') && !url.contains("://");
        Some(Requested {
            segments,
            has_a_base,
        })
    }

    /// As [`Pattern::last_literal`] gives them.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        let literal = self.segments.iter().filter(|it| !it.contains(HOLE));
        literal.map(|it| without_format(it))
    }
}

/// The words under which the index finds a part of a URL. Some may not be whole segments.
pub fn literal_segments(text: &str) -> impl Iterator<Item = String> {
    let path = text.split(['?', '#']).next().unwrap_or_default();
    split(path).take(MAX_SEGMENTS).filter_map(|written| {
        let segment = with_holes(written);
        let word = without_format(segment.trim_matches(HOLE));
        (!word.is_empty() && !word.contains(HOLE)).then(|| word.to_owned())
    })
}

/// Each bit of `reached` says that so many of the requested segments have been taken.
fn takes(own: &[Segment], requested: &[String]) -> bool {
    let mut reached: u64 = 1;
    for segment in own {
        let mut next = if segment.is_optional { reached } else { 0 };
        for (at, written) in requested.iter().enumerate() {
            let is_last = at + 1 == requested.len();
            let fits =
                segment.takes(written) || (is_last && segment.takes(without_format(written)));
            let is_reached = reached & (1 << at) != 0;
            if (is_reached && fits) || (segment.is_rest && next & (1 << at) != 0) {
                next |= 1 << (at + 1);
            }
        }
        reached = next;
    }
    reached & (1 << requested.len()) != 0
}

/// At the slashes that are outside a parameter's brackets.
fn split(path: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let segments = path.split(move |c| {
        depth += usize::from(matches!(c, '{' | '<' | '['));
        depth = depth.saturating_sub(usize::from(matches!(c, '}' | '>' | ']')));
        c == '/' && depth == 0
    });
    segments.filter(|it| !it.is_empty() && *it != "{$}")
}

/// `{id}`, `<id>`, `[id]`, `:id`, `*rest` and `%s` are parameters.
fn with_holes(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    let mut depth = 0_usize;
    let mut is_in_a_name = false;
    for c in written.chars() {
        let follows_a_word = text.ends_with(char::is_alphanumeric);
        let opens = matches!(c, '{' | '<' | '[') || (c == '(' && is_in_a_name);
        let starts_a_name = matches!(c, '*' | '%') || (c == ':' && !follows_a_word);
        if (opens || starts_a_name) && !text.ends_with(HOLE) {
            text.push(HOLE);
        }
        if opens {
            depth += 1;
        } else if depth > 0 {
            depth -= usize::from(matches!(c, '}' | '>' | ']') || (c == ')' && is_in_a_name));
        } else if starts_a_name {
            is_in_a_name = true;
        } else if !is_in_a_name || !(c.is_alphanumeric() || matches!(c, '_' | '?')) {
            is_in_a_name = false;
            text.extend(c.to_lowercase());
        }
    }
    text
}

fn without_format(segment: &str) -> &str {
    match segment.rsplit_once('.') {
        Some((name, format)) if !name.is_empty() && FORMATS.contains(&format) => name,
        _ => segment,
    }
}

/// As `api` and `v2`, which a server's settings often add.
fn is_usual_prefix(segment: &str) -> bool {
    let version = segment.strip_prefix('v');
    segment == "api" || version.is_some_and(|it| it.parse::<u8>().is_ok())
}

/// This machine, a name that is kept for tests, or one that is only known at run time.
fn is_own_host(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or_default();
    let mut labels = name.split('.');
    !name.contains('.')
        || name.starts_with("127.")
        || name == "0.0.0.0"
        || labels.any(|it| matches!(it, "example" | "test" | "localhost"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(path: &str, url: &str) -> Option<Fit> {
        Pattern::new(path).fit(&Requested::new(url)?)
    }

    #[test]
    fn every_way_to_write_a_parameter_takes_a_value() {
        for path in [
            "/a/{id}",
            "/a/{id:[^/]+}",
            "a/<int:id>/",
            "/a/:id(.:format)",
            r"/a/:id(\d+)",
            "/a/[id]",
            "/A/{id}/{page?}",
            "/a/:id(/page/:page)",
            "(/:locale)/a/:id",
            "/a/*rest",
        ] {
            for url in [
                "/a/7",
                "a/{}?b=/c",
                "{}/a/%d/",
                "http://localhost:1/a/7.json",
            ] {
                assert!(fit(path, url).is_some_and(Fit::is_exact), "{path} {url}");
            }
            assert_eq!(fit(path, "/b/7"), None, "{path}");
            assert_eq!(fit(path, "https://api.github.com/a/7"), None);
        }
    }

    #[test]
    fn an_unknown_value_is_no_literal_and_a_parameter_is_one_segment() {
        assert_eq!(fit("/a/new", "/a/{}"), None);
        assert_eq!(fit("/a/{id}", "/a/7/b"), None);
        assert_eq!(fit("/a/{id}", "/a"), None);
        assert_eq!(fit("/a/{id}.png", "/a/7.gif"), None);
        assert_eq!(fit("/a/{name}.{kind}", "/a/7"), None);
        assert!(fit("/a/{name}.{kind}", "/a/7.gif").is_some());
        assert_eq!(fit("/", "{}"), None);
        assert!(fit("/a/{rest:path}", "/a/7/b").is_some());
        assert!(fit("/a", "/a{}").is_some());
        assert!(fit("/a/b{format?}", "/a/b").is_some());
        assert_eq!(fit("/a/b{format?}", "/a"), None);
    }

    #[test]
    fn the_most_literal_route_fits_best() {
        let url = "/users/me";
        let paths = ["/users/me", "/users/{id}", "/api/users/me", "/{rest:path}"];
        let fits = paths.map(|path| fit(path, url).unwrap());
        assert!(fits.is_sorted_by(|a, b| a > b), "{fits:?}");
        assert!(fit("/users/me", "/api/v2/users/me").is_some());
        assert_eq!(fit("/me", url), None);
        assert_eq!(fit("/admin/users/me", url), None);
        assert!(fit("/admin/users/me", "{}/users/me").is_some());
        assert_eq!(fit("/users/{id}", "/7"), None);
    }
}
