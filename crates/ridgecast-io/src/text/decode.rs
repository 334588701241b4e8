//! Text decoding: from bytes in UTF-8 or UTF-16, with any line ending, to one plain form.

use crate::error::Fault;

/// Returns the text with `\n` line ends and no byte-order mark. UTF-16 is recognised by its mark.
/// Invalid UTF-8 becomes U+FFFD, which is harmless in a title or a comment, and is refused in a
/// number.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, Fault> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair));
        char::decode_utf16(units)
            .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    };
    let mut text: String = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    if text.contains('\0') {
        return Err(Fault::new("this is not a text file; save it as plain text in UTF-8"));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    // MS-DOS ended files with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    if text.contains('\r') {
        text = if text.contains('\n') {
            text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        } else {
            text
        }
        .replace('\r', "\n");
    }
    Ok(text)
}
