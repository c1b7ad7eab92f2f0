//! Builds the tree of one document. Anchors, merge keys and repeated keys work as they do in kubectl.

use std::ops::Range;

use foldhash::HashMap;
use granit_parser::{Event, Marker, Parser, StrInput, StructureStyle};

use super::dialect::Dialect;
use super::file_error::SpanError;
use super::limits::{AliasBudget, DEPTH, NodeCount};
use super::scalar;
use super::split::Part;
use super::syntax::{self, too_deep};
use super::tree::{Entry, Node, Value};

/// About how many bytes of quotes, commas and brackets one node takes in JSON.
const PUNCTUATION_BYTES: usize = 3;
/// The items of a `List` stand at this depth: below the document and its `items`.
const ITEM_DEPTH: usize = 2;

/// A parsed document.
#[derive(Debug)]
pub(super) struct Tree {
    pub root: Node,
    /// Each key that replaces an earlier one of its mapping, in the order of the text.
    pub repeated_keys: Vec<Range<usize>>,
    /// The first place where kubectl would refuse the text or read it in another way.
    pub dialect_error: Option<SpanError>,
}

/// Parses the document at `part` of `text`. An empty document is `null`.
pub(super) fn document(text: &str, part: &Part, budget: &AliasBudget) -> Result<Tree, SpanError> {
    let range = part.range.clone();
    let options = granit_parser::options! { emit_comments: false, emit_anchor_events: true };
    let written = text.get(range.clone()).unwrap_or_default();
    let masked = Some(written).filter(|_| part.is_json).and_then(syntax::mask_json);
    let mut builder = Builder {
        events: Parser::new_from_str_with_options(masked.as_deref().unwrap_or(written), options),
        is_masked: masked.is_some(),
        text,
        offset: range.start,
        budget,
        anchors: HashMap::default(),
        repeated_keys: Vec::new(),

        in_flow: false,
        dialect: Dialect::new(text, part),
        entries: Vec::with_capacity(32),
        items: Vec::with_capacity(32),
        nodes: NodeCount::default(),
        in_items: false,
        bytes: 0,
        deepest: 0,
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (event, span) if event.is_node() && root.is_some() => {
                return Err(SpanError::new(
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
        dialect_error: builder.dialect.into_error(),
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
    /// Whether the parser was given a masked copy of `text`. Strings must then be read from `text` itself.
    is_masked: bool,
    offset: usize,
    budget: &'a AliasBudget,
    anchors: HashMap<usize, Anchored>,
    repeated_keys: Vec<Range<usize>>,

    /// Whether the parser is inside `[...]` or `{...}`.
    in_flow: bool,
    dialect: Dialect<'a>,
    /// The entries of the mappings that are still open, and whether each was written in place and not merged in.
    entries: Vec<(Entry, bool)>,
    /// The items of the lists that are still open.
    items: Vec<Node>,
    nodes: NodeCount,
    /// Whether the parser is inside the document's `items`.
    in_items: bool,
    /// About how many bytes of JSON the nodes so far make, with their aliases expanded.
    bytes: usize,
    /// The greatest depth reached inside the node being built.
    deepest: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), SpanError> {
        match self.events.next() {
            Some(Ok((Event::Anchor { name, .. }, span))) => {
                let span = self.position(&span.start)..self.position(&span.end);
                self.dialect.anchor(&name, span);
                self.next()
            }
            Some(Ok((event, span))) => Ok((event, self.position(&span.start)..self.position(&span.end))),
            Some(Err(error)) => Err(syntax::explain(&error, self.text, self.position(error.marker()))),
            None => Err(SpanError::new(self.offset..self.offset, "this document ends early")),
        }
    }

    fn position(&self, marker: &Marker) -> usize {
        self.offset + marker.byte_offset().unwrap_or_default()
    }

    fn value(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Result<Node, SpanError> {
        let node = self.node(event, span, depth)?;
        if matches!(node.value, Value::Float(number) if !number.is_finite()) {
            return Err(SpanError::new(node.span, "JSON has no infinity or NaN; quote this value"));
        }
        Ok(node)
    }

    fn node(&mut self, event: Event<'a>, mut span: Range<usize>, depth: usize) -> Result<Node, SpanError> {
        let start = span.clone();
        let error = |message: String| SpanError::new(start.clone(), message);
        self.nodes.add().map_err(error)?;
        if depth > DEPTH {
            return Err(error(too_deep()));
        }
        let (bytes_before, deepest_before) = (self.bytes, std::mem::replace(&mut self.deepest, depth));
        self.bytes += PUNCTUATION_BYTES;
        let was_in_flow = self.in_flow;
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.dialect.scalar(style, &span, self.in_flow);
                let original = self.text.get(span.clone()).filter(|_| self.is_masked);
                let value = original.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(value);
                self.bytes += value.len();
                (scalar::resolve(&value, style, tag.as_deref()).map_err(error)?, anchor_id)
            }
            Event::SequenceStart { anchor_id, style, .. } => {
                self.in_flow |= matches!(style, StructureStyle::Flow);
                (self.list(&mut span, depth + 1)?, anchor_id)
            }
            Event::MappingStart { anchor_id, style, .. } => {
                self.in_flow |= matches!(style, StructureStyle::Flow);
                (self.mapping(&mut span, depth + 1)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => (self.alias(anchor_id, depth).map_err(error)?, 0),
            _ => return Err(error("a value is missing here".to_owned())),
        };
        if self.in_flow && !was_in_flow {
            self.dialect.allow_tabs(&span);
            self.in_flow = false;
        }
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

    fn list(&mut self, span: &mut Range<usize>, depth: usize) -> Result<Value, SpanError> {
        let first = self.items.len();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, end) => {
                    span.end = end.end;
                    return Ok(Value::List(self.items.drain(first..).collect()));
                }
                (event, at) => {
                    if self.in_items && depth == ITEM_DEPTH {
                        self.nodes.start_item();
                    }
                    let item = self.value(event, at, depth)?;
                    self.items.push(item);
                }
            }
        }
    }

    fn mapping(&mut self, span: &mut Range<usize>, depth: usize) -> Result<Value, SpanError> {
        let first = self.entries.len();
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                span.end = key_span.end;
                break;
            }
            let merges = scalar::is_merge_key(&event);
            let key = self.node(event, key_span.clone(), depth)?.value;
            let key = scalar::key(key).map_err(|message| SpanError::new(key_span.clone(), message))?;
            if depth + 1 == ITEM_DEPTH {
                self.in_items = key == "items";
            }
            let (event, at) = self.next()?;
            let written_as_list = matches!(event, Event::SequenceStart { .. });
            let node = self.value(event, at, depth)?;
            if !merges {
                self.entries.push((Entry { key, key_span, node }, true));
                continue;
            }
            // If several mappings are merged, the first one wins, so it is added last.
            for merged in
                if written_as_list { node.items() } else { std::slice::from_ref(&node) }.iter().rev()
            {
                let Value::Mapping(merged) = &merged.value else {
                    return Err(SpanError::new(
                        key_span,
                        "`<<` can merge only a mapping, or a list of mappings that is written in place",
                    ));
                };
                self.entries.extend(merged.iter().map(|entry| (entry.clone(), false)));
            }
        }
        Ok(self.close_mapping(first))
    }

    /// If a key appears twice, the last value wins. That holds even if it was merged in and the other was not.
    fn close_mapping(&mut self, first: usize) -> Value {
        let entries = self.entries.get_mut(first..).unwrap_or_default();
        entries.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
        if entries.is_sorted_by(|(a, _), (b, _)| a.key != b.key) {
            return Value::Mapping(self.entries.drain(first..).map(|(entry, _)| entry).collect());
        }
        let mut entries = self.entries.split_off(first);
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
        Value::Mapping(entries.into_iter().map(|(entry, _)| entry).collect())
    }
}
