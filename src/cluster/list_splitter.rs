//! Cuts the JSON text of a list into its items while it arrives.
//!
//! A page can hold hundreds of objects of over a megabyte each, so it must never be in memory as a whole. The
//! JSON libraries can only do that on a blocking reader. This also means that each object is parsed by itself,
//! so that no object can make a whole list fail.

/// The items are the objects inside an array inside the list: `{"items": [{`.
const ITEM_DEPTH: usize = 3;

/// Follows only strings and brackets. The parsers that get its output check the rest of the syntax.
#[derive(Default)]
pub(super) struct ListSplitter {
    envelope: Vec<u8>,
    item: Vec<u8>,
    depth: usize,
    is_in_array: bool,
    is_in_item: bool,
    is_in_string: bool,
    is_escaped: bool,
}

impl ListSplitter {
    /// Reads the next part of the list, and calls `take` with each item that is now complete.
    pub(super) fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(&[u8])) {
        for &byte in bytes {
            if self.is_in_string {
                self.is_in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
            } else if byte == b'"' {
                self.is_in_string = true;
            } else if byte == b'{' || byte == b'[' {
                self.open(byte);
            } else if byte == b'}' || byte == b']' {
                self.depth = self.depth.saturating_sub(1);
            }
            if !self.is_in_item {
                self.envelope.push(byte);
                continue;
            }
            self.item.push(byte);
            if self.depth < ITEM_DEPTH {
                take(&self.item);
                self.item.clear();
                self.envelope.extend(b"null");
                self.is_in_item = false;
            }
        }
    }

    fn open(&mut self, bracket: u8) {
        self.depth += 1;
        if self.depth == ITEM_DEPTH - 1 {
            self.is_in_array = bracket == b'[';
        } else if self.depth == ITEM_DEPTH {
            self.is_in_item = self.is_in_array;
        }
    }

    /// The text of the list so far, with `null` in the place of each item.
    pub(super) fn envelope(&self) -> &[u8] {
        &self.envelope
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_same_items_however_the_text_is_divided() {
        let items = [r#"{"a":"}]\"\\","b":[{"c":{}}]}"#, "{}", r#"{"\\\"{":"я"}"#];
        let list = |items: [&str; 3]| {
            format!(r#"{{"items":[{}],"metadata":{{"x":{{"y":"["}}}}}}"#, items.join(", "))
        };
        let text = list(items);
        for size in 1..=text.len() {
            let (mut splitter, mut found) = (ListSplitter::default(), Vec::new());
            for part in text.as_bytes().chunks(size) {
                splitter.feed(part, |item| found.push(String::from_utf8(item.to_vec()).unwrap()));
            }
            assert_eq!(found, items);
            assert_eq!(splitter.envelope(), list(["null"; 3]).as_bytes());
        }
    }
}
