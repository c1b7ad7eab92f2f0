//! One document's parser events to a tree: anchors, merge keys and repeated keys as kubectl treats them.

use std::ops::Range;

use foldhash::HashMap;
use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::file_error::Unlocated;
use super::limits::{AliasBudget, DEPTH, NODES};
use super::scalar;
use super::syntax::{self, too_deep};
use super::tree::{Entry, Node, Value};

/// A parsed document.
#[derive(Debug)]
pub struct Tree {
    pub root: Node,
    /// Each key that replaces an earlier one of its mapping, in the order of the text.
    pub repeated_keys: Vec<Range<usize>>,
}

/// Parses the document at `range` of `text`. An empty one is `null`.
pub fn document(text: &str, range: Range<usize>, budget: &mut AliasBudget) -> Result<Tree, Unlocated> {
    let options = granit_parser::options! { emit_comments: false };
    let written = text.get(range.clone()).unwrap_or_default();
    let masked = syntax::mask_json(written);
    let mut builder = Builder {
        events: Parser::new_from_str_with_options(masked.as_deref().unwrap_or(written), options),
        is_masked: masked.is_some(),
        text,
        offset: range.start,
        budget,
        anchors: HashMap::default(),
        repeated_keys: Vec::new(),
        nodes: 0,
        bytes: 0,
        deepest: 0,
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (event, span) if event.is_node() && root.is_some() => {
                return Err(Unlocated::new(
                    span,
                    "kubectl would drop this document; put `---` before it, with LF or CRLF",
                ));
            }
            (event, span) if event.is_node() => root = Some(builder.value(event, span, 0)?),
            _ => {}
        }
    }
    builder.repeated_keys.sort_by_key(|span| span.start);
    Ok(Tree {
        root: root.unwrap_or(Node { span: range, value: Value::Null }),
        repeated_keys: builder.repeated_keys,
    })
}

struct Anchored {
    value: Value,
    bytes: usize,
    height: usize,
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    text: &'a str,
    /// Whether the parser was given a stand-in for `text`, so that strings must be read from `text` itself.
    is_masked: bool,
    offset: usize,
    budget: &'a mut AliasBudget,
    anchors: HashMap<usize, Anchored>,
    repeated_keys: Vec<Range<usize>>,
    nodes: usize,
    /// About how much JSON the nodes so far make, aliases expanded.
    bytes: usize,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Unlocated> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.position(&span.start)..self.position(&span.end))),
            Some(Err(error)) => Err(syntax::fault(&error, self.text, self.position(error.marker()))),
            None => Err(Unlocated::new(self.offset..self.offset, "this document ends early")),
        }
    }

    fn position(&self, marker: &Marker) -> usize {
        self.offset + marker.byte_offset().unwrap_or_default()
    }

    fn value(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Result<Node, Unlocated> {
        let node = self.node(event, span, depth)?;
        if matches!(node.value, Value::Float(number) if !number.is_finite()) {
            return Err(Unlocated::new(node.span, "JSON has no infinity or NaN; quote this value"));
        }
        Ok(node)
    }

    fn node(&mut self, event: Event<'a>, mut span: Range<usize>, depth: usize) -> Result<Node, Unlocated> {
        let start = span.clone();
        let fault = |message: String| Unlocated::new(start.clone(), message);
        self.nodes += 1;
        if self.nodes > NODES {
            return Err(fault(format!(
                "this document has more than the limit of {NODES} keys and values; split it"
            )));
        }
        if depth > DEPTH {
            return Err(fault(too_deep()));
        }
        let (bytes_before, deepest_before) = (self.bytes, std::mem::replace(&mut self.deepest, depth));
        self.bytes += 3;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let original = self.text.get(span.clone()).filter(|_| self.is_masked);
                let value = original.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(value);
                self.bytes += value.len();
                (resolve(&value, style, tag.as_deref()).map_err(fault)?, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.list(&mut span, depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.mapping(&mut span, depth + 1)?, anchor_id),
            Event::Alias { anchor_id, .. } => (self.alias(anchor_id, depth).map_err(fault)?, 0),
            _ => return Err(fault("a value is missing here".to_owned())),
        };
        if anchor != 0 {
            let (bytes, height) = (self.bytes - bytes_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { value: value.clone(), bytes, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Node { span, value })
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, String> {
        let anchored = self.anchors.get(&anchor).ok_or("this alias is inside the value that it names")?;
        self.budget.spend(anchored.bytes)?;
        self.bytes += anchored.bytes;
        self.deepest = depth + anchored.height;
        if self.deepest > DEPTH { Err(too_deep()) } else { Ok(anchored.value.clone()) }
    }

    fn list(&mut self, span: &mut Range<usize>, depth: usize) -> Result<Value, Unlocated> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, end) => {
                    span.end = end.end;
                    return Ok(Value::List(items.into()));
                }
                (event, at) => items.push(self.value(event, at, depth)?),
            }
        }
    }

    fn mapping(&mut self, span: &mut Range<usize>, depth: usize) -> Result<Value, Unlocated> {
        // Each entry, and whether it was written here and not merged in.
        let mut entries: Vec<(Entry, bool)> = Vec::new();
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                span.end = key_span.end;
                break;
            }
            let merges = is_merge_key(&event);
            let key = self.node(event, key_span.clone(), depth)?.value;
            let key = scalar::key(key).map_err(|message| Unlocated::new(key_span.clone(), message))?;
            let (event, at) = self.next()?;
            let written_as_list = matches!(event, Event::SequenceStart { .. });
            let node = self.value(event, at, depth)?;
            if !merges {
                entries.push((Entry { key, key_span, node }, true));
                continue;
            }
            // Of several merged mappings the first wins, so it goes in last.
            for merged in
                if written_as_list { node.items() } else { std::slice::from_ref(&node) }.iter().rev()
            {
                let Value::Mapping(merged) = &merged.value else {
                    return Err(Unlocated::new(
                        key_span,
                        "`<<` merges a mapping, or a list of them written in place",
                    ));
                };
                entries.extend(merged.iter().map(|entry| (entry.clone(), false)));
            }
        }
        // The last of a key wins, even where it was merged in over one written here.
        entries.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
        entries.dedup_by(|later, earlier| {
            let same = later.0.key == earlier.0.key;
            if same {
                if later.1 && earlier.1 {
                    self.repeated_keys.push(later.0.key_span.clone());
                }
                std::mem::swap(later, earlier);
            }
            same
        });
        Ok(Value::Mapping(entries.into_iter().map(|(entry, _)| entry).collect()))
    }
}

fn is_merge_key(event: &Event) -> bool {
    match event {
        Event::Scalar { value, style, tag, .. } if value == "<<" => match tag {
            Some(tag) => matches!(tag.to_string().as_str(), "!" | "tag:yaml.org,2002:merge"),
            None => matches!(style, ScalarStyle::Plain { .. }),
        },
        _ => false,
    }
}

fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    match (tag, style) {
        (Some(tag), _) => {
            scalar::tagged(&tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default(), text)
        }
        (None, ScalarStyle::Plain { .. }) => Ok(scalar::plain(text)),
        (None, _) => Ok(Value::String(text.into())),
    }
}
