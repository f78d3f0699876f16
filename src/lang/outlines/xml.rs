//! The upper elements of an XML file, and deeper ones that carry a name.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Kind, OutlineBuilder, Symbol};

/// Down to this depth every element is listed.
const FULL_DEPTH: usize = 2;
const MAX_DEPTH: usize = 5;
const NAMING_ATTRIBUTES: [&str; 4] = ["id", "name", "key", "include"];

pub fn xml(text: &str) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    let mut reader = Reader::from_str(text);
    reader.config_mut().check_end_names = false;
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    let mut start = 0;
    loop {
        let event = reader.read_event();
        let end = text.floor_char_boundary(reader.buffer_position() as usize);
        match event {
            Ok(Event::Start(element)) => {
                depth += 1;
                if let Some(name) = listed_name(&element, depth) {
                    outline.start(depth, &name, Kind::Element, start);
                }
            }
            Ok(Event::End(_)) => {
                outline.end(depth, end);
                depth = depth.saturating_sub(1);
            }
            Ok(Event::Eof) | Err(_) => return outline.finish(),
            Ok(_) => {}
        }
        start = end;
    }
}

/// `None` for an element that lies too deep to be listed.
fn listed_name(element: &BytesStart, depth: usize) -> Option<String> {
    if depth > MAX_DEPTH {
        return None;
    }
    match given_name(element) {
        None if depth <= FULL_DEPTH => Some(element.local_name().as_ref().to_owned()),
        given => given,
    }
}

fn given_name(element: &BytesStart) -> Option<String> {
    let naming = element
        .attributes()
        .with_checks(false)
        .map_while(Result::ok)
        .find(|it| is_naming(it.key.local_name().as_ref()))?;
    Some(naming.value.trim_start_matches("@+id/").to_owned())
}

fn is_naming(key: &str) -> bool {
    NAMING_ATTRIBUTES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(key))
}
