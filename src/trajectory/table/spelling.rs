//! Keeps agents apart whose ids differ only in bytes that are not UTF-8, as `Jörg` and `Jürg` do in Latin-1.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER as LOST;

/// Finds the bytes behind each U+FFFD of a text, from its start to its end.
pub(super) struct Spelling<'a> {
    /// Each one's address, and its bytes.
    lost: Box<dyn Iterator<Item = (usize, &'a [u8])> + 'a>,
}

impl<'a> Spelling<'a> {
    /// `text` was decoded from `bytes`.
    pub(super) fn new(text: &'a str, bytes: &'a [u8]) -> Self {
        // A file with a byte-order mark has said how it is meant.
        let bytes = if encoding_rs::Encoding::for_bom(bytes).is_some() { &[] } else { bytes };
        let lost = bytes.utf8_chunks().flat_map(|chunk| {
            let written_so = chunk.valid().matches(LOST).map(|_| &[][..]);
            written_so.chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
        });
        Self { lost: Box::new(text.matches(LOST).map(|mark| mark.as_ptr().addr()).zip(lost)) }
    }

    /// A cell of the text, with the character of each lost byte's number. Cells must come in the text's order.
    pub(super) fn of<'c>(&mut self, cell: &'c str) -> Cow<'c, str> {
        if cell.is_ascii() {
            return cell.into();
        }
        let mut name = String::new();
        for (offset, letter) in cell.char_indices() {
            let address = cell.as_ptr().addr() + offset;
            match (letter == LOST).then(|| self.lost.find(|&(other, _)| other == address)).flatten() {
                Some((_, bytes @ [_, ..])) => name.extend(bytes.iter().copied().map(char::from)),
                _ => name.push(letter),
            }
        }
        name.into()
    }
}
