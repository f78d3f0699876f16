//! A Markdown file's sections, by their headings.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Kind, OutlineBuilder, Symbol};

pub fn markdown(text: &str) -> Vec<Symbol> {
    let mut outline = OutlineBuilder::new(text);
    let mut title: Option<String> = None;
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_HEADING_ATTRIBUTES;
    for (event, bytes) in Parser::new_ext(text, options).into_offset_iter() {
        match (event, &mut title) {
            (Event::Start(Tag::Heading { .. }), _) => title = Some(String::new()),
            (Event::Text(words) | Event::Code(words), Some(title)) => title.push_str(&words),
            (Event::End(TagEnd::Heading(level)), _) => {
                outline.start(
                    level as usize,
                    &title.take().unwrap_or_default(),
                    Kind::Section,
                    bytes.start,
                );
            }
            _ => {}
        }
    }
    outline.finish()
}
