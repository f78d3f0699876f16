//! The upper elements of an XML file, and deeper ones that carry a name.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Kind, Outline, Symbol};

/// Down to this depth every element is listed.
const FULL_DEPTH: usize = 2;
const MAX_DEPTH: usize = 5;
const NAMING_ATTRIBUTES: [&str; 4] = ["id", "name", "key", "include"];

pub fn xml(text: &str) -> Vec<Symbol> {
    let mut outline = Outline::new(text);
    let mut reader = Reader::from_str(text);
    reader.config_mut().check_end_names = false;
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut start) = (0, 0);
    loop {
        let position =
            |reader: &Reader<&[u8]>| text.floor_char_boundary(reader.buffer_position() as usize);
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                depth += 1;
                let tag =
                    || (depth <= FULL_DEPTH).then(|| element.local_name().as_ref().to_owned());
                if let Some(name) = (depth <= MAX_DEPTH)
                    .then(|| given_name(&element).or_else(tag))
                    .flatten()
                {
                    outline.start(depth, &name, Kind::Element, start);
                }
            }
            Ok(Event::End(_)) => {
                outline.end(depth, position(&reader));
                depth = depth.saturating_sub(1);
            }
            Ok(Event::Eof) | Err(_) => return outline.finish(),
            Ok(_) => {}
        }
        start = position(&reader);
    }
}

fn given_name(element: &BytesStart) -> Option<String> {
    let is_naming = |key: &str| {
        NAMING_ATTRIBUTES
            .iter()
            .any(|known| known.eq_ignore_ascii_case(key))
    };
    let naming = element
        .attributes()
        .with_checks(false)
        .map_while(Result::ok)
        .find(|it| is_naming(it.key.local_name().as_ref()));
    Some(naming?.value.trim_start_matches("@+id/").to_owned())
}
