//! What one file can tell about a value: where it starts and the steps taken from there. The index
//! follows the steps across files. It is kept as short text in postfix order: `cart .items () []`.

use std::fmt;

use compact_str::{CompactString, ToCompactString, format_compact};
use serde::{Deserialize, Serialize};

/// Variables are written into the values that use them, so a long series of them is cut off.
const MAX_BYTES: usize = 240;
/// Put before the name of a declared type parameter, so that it never means a type of that name.
pub(super) const TYPE_PARAMETER_MARK: char = '\'';

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Value(CompactString);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step<'a> {
    /// Starts from what a name means in scope.
    Name(&'a str),
    /// Starts from the enclosing type, by its qualified name.
    Own(&'a str),
    /// Starts from the types that this one extends.
    BasesOf(&'a str),
    /// Starts from the outermost package.
    Root,
    /// Starts from something of a built-in type.
    Foreign,
    /// Starts from something of which only the name, if that, is known.
    Unknown(&'a str),
    Member(&'a str),
    Call,
    /// One item of a collection.
    Element,
    /// A collection of these.
    Many,
    /// Either of the last two values.
    Or,
}

impl Value {
    pub fn path(dotted: &str) -> Value {
        let mut names = dotted
            .split(['.', ':', '\\'])
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let Some(first) = names.next() else {
            return Value::unknown("");
        };
        names.fold(Value::from(Step::Name(first)), |value, name| {
            value.then(Step::Member(name))
        })
    }

    pub fn type_parameter(name: &str) -> Value {
        Step::Name(&format_compact!("{TYPE_PARAMETER_MARK}{name}")).into()
    }

    pub fn own(qualified: &str) -> Value {
        Step::Own(qualified).into()
    }

    pub fn bases_of(qualified: &str) -> Value {
        Step::BasesOf(qualified).into()
    }

    pub fn root() -> Value {
        Step::Root.into()
    }

    pub fn foreign() -> Value {
        Step::Foreign.into()
    }

    pub fn unknown(name: &str) -> Value {
        Step::Unknown(name.trim_start_matches(['$', '@'])).into()
    }

    /// Nothing follows from an unknown value but the name of its member.
    pub fn then(mut self, step: Step) -> Value {
        use fmt::Write;
        match step {
            Step::Member(name) if !self.is_known() || self.0.len() > MAX_BYTES => {
                return Value::unknown(name);
            }
            Step::Call | Step::Element if !self.is_known() => return Value::unknown(""),
            _ => drop(write!(self.0, " {step}")),
        }
        self
    }

    /// Makes a path start from the root if `mark`, the token before it, says so.
    pub fn then_if_rooted(self, mark: &str) -> Value {
        if matches!(mark, "::" | "\\") && self.is_known() {
            Value(format_compact!("{} .{}", Step::Root, self.0))
        } else {
            self
        }
    }

    pub fn or(self, other: Value) -> Value {
        match (self.is_known(), other.is_known()) {
            (true, true) if self.0.len() + other.0.len() <= MAX_BYTES => {
                Value(format_compact!("{self} {other} {}", Step::Or))
            }
            (false, true) => other,
            _ => self,
        }
    }

    /// The same steps from another start.
    pub fn starting_from(&self, start: Value) -> Value {
        self.steps().skip(1).fold(start, Value::then)
    }

    /// In `Shop.where(..).first`, a library's `narrowing` and `finding` methods lead from a model
    /// to one of its records.
    pub fn through_query(&self, narrowing: &[&str], finding: &[&str]) -> Option<Value> {
        let steps: Vec<Step> = self.steps().collect();
        let query = Value::model_in(&steps)? + 1;
        let narrowed = steps[query..].iter().position(|step| match step {
            Step::Call => false,
            Step::Member(name) => !narrowing.contains(name),
            _ => true,
        })?;
        let last = query + narrowed;
        let end = match steps[last] {
            Step::Member(name) if finding.contains(&name) => {
                last + usize::from(steps.get(last + 1) == Some(&Step::Call))
            }
            Step::Element if last > query => last,
            _ => return None,
        };
        let as_written = Value::from(steps[0]).then_all(&steps[1..=end]);
        let record = Value::from(steps[0]).then_all(&steps[1..query]);
        // The repository may define the method itself, so both meanings are kept.
        Some(as_written.or(record).then_all(&steps[end + 1..]))
    }

    /// The position of the last type's name in the path that the steps start with.
    fn model_in(steps: &[Step]) -> Option<usize> {
        let mut model = None;
        for (at, step) in steps.iter().enumerate() {
            match step {
                Step::Name(name) | Step::Member(name) if is_type_name(name) => model = Some(at),
                Step::Name(_) | Step::Member(_) | Step::Root => {}
                _ => break,
            }
        }
        model
    }

    fn then_all(self, steps: &[Step]) -> Value {
        steps.iter().copied().fold(self, Value::then)
    }

    pub fn is_known(&self) -> bool {
        !self.0.starts_with('?') || self.0.contains(' ')
    }

    /// Whether it is nothing but names.
    pub fn is_path(&self) -> bool {
        self.steps()
            .all(|step| matches!(step, Step::Name(_) | Step::Root | Step::Member(_)))
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.0.split(' ').map(Step::read)
    }

    /// The value without its last step, if that is `last`.
    pub fn before(&self, last: Step) -> Option<Value> {
        let (earlier, word) = self.0.rsplit_once(' ')?;
        (Step::read(word) == last).then(|| Value(earlier.into()))
    }

    pub fn last_step(&self) -> Option<Step<'_>> {
        self.steps().next_back()
    }

    /// The dotted name that it starts with.
    pub fn leading_path(&self) -> Option<String> {
        let names = self
            .steps()
            .filter(|step| *step != Step::Root)
            .enumerate()
            .map_while(|(at, step)| match step {
                Step::Name(name) if at == 0 => Some(name),
                Step::Member(name) => Some(name),
                _ => None,
            });
        Some(names.collect::<Vec<_>>().join(".")).filter(|path| !path.is_empty())
    }
}

/// Capitalised, and not a constant in capitals.
pub(super) fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// Whether it is marked as one, or is a single letter, as one that another file declares mostly is.
pub fn is_type_parameter(name: &str) -> bool {
    name.len() == 1 || name.starts_with(TYPE_PARAMETER_MARK)
}

impl From<Step<'_>> for Value {
    fn from(start: Step) -> Value {
        Value(start.to_compact_string())
    }
}

impl Step<'_> {
    fn read(word: &str) -> Step<'_> {
        match (word, word.split_at_checked(1)) {
            ("()", _) => Step::Call,
            ("[]", _) => Step::Element,
            ("*", _) => Step::Many,
            ("|", _) => Step::Or,
            ("/", _) => Step::Root,
            ("!", _) => Step::Foreign,
            (_, Some((".", name))) => Step::Member(name),
            (_, Some(("@", name))) => Step::Own(name),
            (_, Some(("^", name))) => Step::BasesOf(name),
            (_, Some(("?", name))) => Step::Unknown(name),
            _ => Step::Name(word),
        }
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mark, name) = match *self {
            Step::Name(name) => ("", name),
            Step::Own(name) => ("@", name),
            Step::BasesOf(name) => ("^", name),
            Step::Unknown(name) => ("?", name),
            Step::Member(name) => (".", name),
            Step::Root => ("/", ""),
            Step::Foreign => ("!", ""),
            Step::Call => ("()", ""),
            Step::Element => ("[]", ""),
            Step::Many => ("*", ""),
            Step::Or => ("|", ""),
        };
        f.write_str(mark)?;
        for part in name.split(' ') {
            f.write_str(part)?;
        }
        Ok(())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
