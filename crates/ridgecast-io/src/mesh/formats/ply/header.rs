//! A PLY file's header.

use crate::error::{Fault, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    Text,
    Binary { is_big_endian: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => {
                return Err(format!(
                    "{} is not a type, such as uchar, int, float or double",
                    quoted(name)
                ));
            }
        })
    }

    fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// What a property means for the surface.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Coordinate(usize),
    Polygon,
    /// Strips of triangles, with -1 between them.
    Strips,
    Unused,
}

pub(super) struct Property {
    pub role: Role,
    pub kind: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub storage: Storage,
    pub elements: Vec<Element>,
}

/// The offset just past the `end_header` line. Only that line's own ending is skipped, because
/// binary data may begin with bytes that look like one.
pub(super) fn end_in(bytes: &[u8]) -> Option<usize> {
    let has_line_feeds = bytes.iter().take(8).any(|&byte| byte == b'\n')
        || !bytes.iter().take(8).any(|&byte| byte == b'\r');
    let line_end = if has_line_feeds { b'\n' } else { b'\r' };
    let mut end = 0;
    bytes.split_inclusive(|&byte| byte == line_end).find_map(|line| {
        end += line.len();
        line.trim_ascii().eq_ignore_ascii_case(b"end_header").then_some(end)
    })
}

pub(super) fn no_end() -> Fault {
    Fault::new("there is no end_header, so this is not a PLY file, or it is cut short")
}

impl Header {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let (mut storage, mut elements, mut offset) = (None, Vec::<Element>::new(), 0);
        for line in text.split_inclusive('\n') {
            let plain = line.split('#').next().unwrap_or(line).to_ascii_lowercase();
            let mut take = || {
                match (&plain.split_whitespace().collect::<Vec<_>>()[..], elements.last_mut()) {
                    (["format", "ascii", ..], _) => storage = Some(Storage::Text),
                    (["format", order @ ("binary_little_endian" | "binary_big_endian"), ..], _) => {
                        storage = Some(Storage::Binary { is_big_endian: order.contains("big") });
                    }
                    (["element", name, count], _) => {
                        let count = count.parse().map_err(|_| {
                            format!("the count is {}; use a whole number", quoted(count))
                        })?;
                        elements.push(Element {
                            name: (*name).to_owned(),
                            count,
                            properties: Vec::new(),
                        });
                    }
                    (["property", "list", length, kind, name], Some(element)) => {
                        element.add(name, kind, Some(length))?
                    }
                    (["property", kind, name, ..], Some(element)) => {
                        element.add(name, kind, None)?
                    }
                    (["format" | "element" | "property", ..], _) => {
                        return Err(format!("{} is not understood", quoted(line.trim())));
                    }
                    // Skip comments. Before the first element any unknown line is one, since not
                    // all writers mark them.
                    ([] | ["comment" | "obj_info" | "end_header", ..], _) | (_, None) => {}
                    _ => {
                        return Err(format!(
                            "{} is neither an element, a property nor a comment",
                            quoted(line.trim())
                        ));
                    }
                }
                Ok(())
            };
            take().map_err(|cause| Fault::at(text, offset, cause))?;
            offset += line.len();
        }
        let storage = storage.ok_or_else(|| Fault::new("the header has no format line"))?;
        let header = Self { storage, elements };
        let mut vertices = header.elements.iter().filter(|element| element.name == "vertex");
        let has_position =
            |element: &Element| (0..3).all(|axis| element.has(Role::Coordinate(axis)));
        match (vertices.next(), vertices.next()) {
            (Some(element), None) if has_position(element) => Ok(header),
            _ => Err(Fault::new(
                "the header needs one element named vertex, with the properties x, y and z",
            )),
        }
    }

    pub fn count_of(&self, role: Role) -> u64 {
        self.elements
            .iter()
            .filter(|element| element.has(role))
            .fold(0, |sum, element| element.count.saturating_add(sum))
    }

    /// Refuses counts that the `bytes` after the header cannot hold.
    pub fn check_room(&self, bytes: u64) -> Result<(), Fault> {
        let size = |kind: Scalar| if self.storage == Storage::Text { 2 } else { kind.bytes() };
        let least = |property: &Property| {
            let corners = if property.role == Role::Polygon { 3 } else { 0 };
            property
                .length
                .map_or(size(property.kind), |length| size(length) + corners * size(property.kind))
        };
        let mut needed = 0;
        for Element { name, count, properties } in &self.elements {
            needed =
                count.saturating_mul(properties.iter().map(least).sum()).saturating_add(needed);
            if needed > bytes {
                let name = quoted(name);
                return Err(Fault::cut_short(format!(
                    "{count} of the element {name} need {needed} bytes after the header, and there are {bytes}"
                )));
            }
        }
        Ok(())
    }
}

impl Element {
    pub fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }

    fn add(&mut self, name: &str, kind: &str, length: Option<&str>) -> Result<(), String> {
        let is_corners = length.is_some() && matches!(name, "vertex_indices" | "vertex_index");
        let role = match (self.name.as_str(), "xyz".find(name)) {
            ("vertex", Some(axis)) if name.len() == 1 && length.is_none() => Role::Coordinate(axis),
            ("face", _) if is_corners => Role::Polygon,
            ("tristrips", _) if is_corners => Role::Strips,
            _ => Role::Unused,
        };
        if role != Role::Unused && self.has(role) {
            return Err(format!("the property {name} is given twice"));
        }
        self.properties.push(Property {
            role,
            kind: Scalar::named(kind)?,
            length: length.map(Scalar::named).transpose()?,
        });
        Ok(())
    }
}
