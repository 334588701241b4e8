//! A small XML document as a tree.

use crate::error::Fault;
use quick_xml::events::Event;

#[derive(Default)]
pub(super) struct Element {
    /// In lower case, as the names of attributes are.
    pub name: String,
    /// The byte at which its start tag ends.
    pub offset: usize,
    attributes: Vec<(String, String)>,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// The document, whose children are its top elements.
    pub fn parse(xml: &str) -> Result<Self, Fault> {
        /// Dropping a tree recurses.
        const DEEPEST: usize = 64;
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut open, mut current) = (Vec::new(), Self::default());
        loop {
            let (event, offset) = (reader.read_event(), reader.buffer_position() as usize);
            let fault = |cause: &dyn std::fmt::Display| {
                Fault::at(xml, offset, format!("its XML is damaged: {cause}"))
            };
            match event.map_err(|error| fault(&error))? {
                Event::Start(_) if open.len() == DEEPEST => {
                    return Err(fault(&"it nests too deeply"));
                }
                Event::Start(tag) => {
                    let name = tag.name().as_ref().to_ascii_lowercase();
                    open.push(std::mem::replace(
                        &mut current,
                        Self { name, offset, ..Self::default() },
                    ));
                    for attribute in tag.attributes() {
                        let attribute = attribute.map_err(|error| fault(&error))?;
                        current.attributes.push((
                            attribute.key.as_ref().to_ascii_lowercase(),
                            attribute.value.to_string(),
                        ));
                    }
                }
                Event::End(_) => {
                    let parent =
                        open.pop().ok_or_else(|| fault(&"a tag ends that did not start"))?;
                    let child = std::mem::replace(&mut current, parent);
                    current.children.push(child);
                }
                Event::Text(text) => current.text += &text.xml10_content(),
                Event::CData(text) => current.text += &text.xml10_content(),
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", name.xml10_content());
                    current.text +=
                        &quick_xml::escape::unescape(&entity).map_err(|error| fault(&error))?;
                }
                Event::Eof if open.is_empty() => return Ok(current),
                Event::Eof => return Err(Fault::cut_short("its XML does not end")),
                _ => {}
            }
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim())
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }
}
