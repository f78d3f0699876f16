//! Turns one list of an object's fields into a reader, a writer and the shape that a spec is held
//! to, so that the three cannot disagree. A derived reader would not do: it gives up on a whole
//! record, where the format lets a malformed field cost that field only.

use serde_json::{Map, Value};

pub type JsonObject = Map<String, Value>;

/// A value as a record holds it.
pub trait Storable: Sized {
    fn shape() -> Shape;

    /// `None` if `json` is of another shape.
    fn read(json: &Value) -> Option<Self>;

    fn write(&self) -> Value;

    /// Whether a record leaves it out.
    fn is_unset(&self) -> bool {
        false
    }
}

/// A struct that is stored as a JSON object.
pub trait Object: Default + Clone {
    /// In the order in which they are written. Take `self` apart to list them, so that the
    /// compiler notices a field that was forgotten.
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>>;
}

pub struct SchemaField<'a> {
    name: &'static str,
    presence: Presence,
    slot: &'a mut dyn Slot,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Essential,
    Required,
    Optional,
    Derived,
}

/// A spec must give it, and a reader drops the object that lacks it.
pub fn essential<'a>(name: &'static str, slot: &'a mut impl Storable) -> SchemaField<'a> {
    SchemaField::new(name, Presence::Essential, slot)
}

/// A spec must give it, but a reader does without.
pub fn required<'a>(name: &'static str, slot: &'a mut impl Storable) -> SchemaField<'a> {
    SchemaField::new(name, Presence::Required, slot)
}

pub fn optional<'a>(name: &'static str, slot: &'a mut impl Storable) -> SchemaField<'a> {
    SchemaField::new(name, Presence::Optional, slot)
}

/// The writer sets it, and a spec may not.
pub fn derived<'a>(name: &'static str, slot: &'a mut impl Storable) -> SchemaField<'a> {
    SchemaField::new(name, Presence::Derived, slot)
}

impl<'a> SchemaField<'a> {
    fn new(name: &'static str, presence: Presence, slot: &'a mut dyn Slot) -> SchemaField<'a> {
        SchemaField {
            name,
            presence,
            slot,
        }
    }
}

/// What a spec may give as a value.
pub enum Shape {
    Text,
    Flag,
    OneOf(Vec<String>),
    List(Box<Shape>),
    Object(Vec<FieldShape>),
}

pub struct FieldShape {
    pub name: &'static str,
    pub shape: Shape,
    pub is_required: bool,
}

/// The fields that a spec may give, the required ones first.
pub fn field_shapes<T: Object>() -> Vec<FieldShape> {
    let mut shapes = Vec::new();
    for field in T::default().fields() {
        if field.presence != Presence::Derived {
            shapes.push(FieldShape {
                name: field.name,
                shape: field.slot.shape(),
                is_required: field.presence != Presence::Optional,
            });
        }
    }
    shapes.sort_by_key(|field| !field.is_required);
    shapes
}

/// `None` if an essential field is missing or malformed. Any other such field keeps its default.
pub fn read_object<T: Object>(json: &JsonObject) -> Option<T> {
    let mut object = T::default();
    for field in object.fields() {
        let is_read = match json.get(field.name) {
            Some(value) => field.slot.fill(value),
            None => false,
        };
        if !is_read && field.presence == Presence::Essential {
            return None;
        }
    }
    Some(object)
}

pub fn write_object<T: Object>(object: &T) -> JsonObject {
    let mut json = JsonObject::new();
    for field in object.clone().fields() {
        if field.slot.is_set() {
            json.insert(field.name.to_owned(), field.slot.to_json());
        }
    }
    json
}

/// The names of the fields that would be written.
pub fn names_set<T: Object>(object: &T) -> Vec<&'static str> {
    let mut object = object.clone();
    let set = object
        .fields()
        .into_iter()
        .filter(|field| field.slot.is_set());
    set.map(|field| field.name).collect()
}

/// The entries of `json` that are neither fields of `T` nor `reserved`.
pub fn unknown_entries<T: Object>(json: &JsonObject, reserved: &[&str]) -> JsonObject {
    let mut blank = T::default();
    let mut unknown = JsonObject::new();
    for (key, value) in json {
        let is_known = reserved.contains(&key.as_str())
            || blank.fields().into_iter().any(|field| field.name == key);
        if !is_known {
            unknown.insert(key.clone(), value.clone());
        }
    }
    unknown
}

/// [`Storable`] with the type erased, so that fields of different types fit in one list.
trait Slot {
    fn shape(&self) -> Shape;
    /// Returns whether `json` could be read.
    fn fill(&mut self, json: &Value) -> bool;
    fn is_set(&self) -> bool;
    fn to_json(&self) -> Value;
}

impl<T: Storable> Slot for T {
    fn shape(&self) -> Shape {
        <T as Storable>::shape()
    }

    fn fill(&mut self, json: &Value) -> bool {
        let Some(value) = T::read(json) else {
            return false;
        };
        *self = value;
        true
    }

    fn is_set(&self) -> bool {
        !self.is_unset()
    }

    fn to_json(&self) -> Value {
        self.write()
    }
}

impl<T: Object> Storable for T {
    fn shape() -> Shape {
        Shape::Object(field_shapes::<T>())
    }

    fn read(json: &Value) -> Option<T> {
        read_object(json.as_object()?)
    }

    fn write(&self) -> Value {
        write_object(self).into()
    }
}

impl Storable for String {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(json: &Value) -> Option<String> {
        json.as_str().map(str::to_owned)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }
}

impl Storable for bool {
    fn shape() -> Shape {
        Shape::Flag
    }

    fn read(json: &Value) -> Option<bool> {
        json.as_bool()
    }

    fn write(&self) -> Value {
        (*self).into()
    }

    fn is_unset(&self) -> bool {
        !self
    }
}

/// A malformed item costs that item only.
impl<T: Storable> Storable for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(<T as Storable>::shape()))
    }

    fn read(json: &Value) -> Option<Vec<T>> {
        Some(json.as_array()?.iter().filter_map(T::read).collect())
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

/// What is given is written, even an empty list or `false`.
impl<T: Storable> Storable for Option<T> {
    fn shape() -> Shape {
        <T as Storable>::shape()
    }

    fn read(json: &Value) -> Option<Option<T>> {
        T::read(json).map(Some)
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }

    fn is_unset(&self) -> bool {
        self.is_none()
    }
}

/// An object that is written just as it was given, with its keys in that order.
#[derive(Debug, Clone, PartialEq)]
pub struct Verbatim<T> {
    value: T,
    json: Value,
}

impl<T: Storable> Verbatim<T> {
    pub fn new(value: T) -> Verbatim<T> {
        let json = value.write();
        Verbatim { value, json }
    }

    pub fn get(&self) -> &T {
        &self.value
    }

    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: Storable> Storable for Verbatim<T> {
    fn shape() -> Shape {
        <T as Storable>::shape()
    }

    fn read(json: &Value) -> Option<Verbatim<T>> {
        Some(Verbatim {
            value: T::read(json)?,
            json: json.clone(),
        })
    }

    fn write(&self) -> Value {
        self.json.clone()
    }
}

/// Stores enums as the words that serde gives their variants. Each lists its variants in `ALL`.
macro_rules! stored_as_word {
    ($($name:ty),*) => {$(
        impl Storable for $name {
            fn shape() -> Shape {
                Shape::OneOf(Self::ALL.iter().map(Self::to_string).collect())
            }

            fn read(json: &Value) -> Option<Self> {
                if json.is_string() { Self::deserialize(json).ok() } else { None }
            }

            fn write(&self) -> Value {
                self.to_string().into()
            }
        }
    )*};
}
pub(in crate::notebook) use stored_as_word;
