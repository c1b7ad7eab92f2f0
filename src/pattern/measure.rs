//! Checks a pattern against Go's limits and estimates what matching it costs, without building anything.
//!
//! Size and depth are measured on the pattern as it is written. Go first merges overlapping ranges and the common
//! start of branches. So Go may decide differently on a pattern of many kilobytes that is near a limit.

use super::SyntaxError;
use super::parser::{self, Atom, Builder};
use super::scanner::{Count, MAX_REPEAT};

const MAX_HEIGHT: u32 = 1000;
/// Go allows 128 MiB of instructions, at 40 bytes each.
const MAX_INSTRUCTIONS: u32 = (128 << 20) / 40;
/// Go allows 128 MiB of ranges in classes, at 8 bytes each.
const MAX_RANGES: u64 = (128 << 20) / 8;

/// `regex-automata` compiles by recursion, so deep nesting could overflow the stack. No pattern of 256 bytes nests
/// this deeply: the worst case is `(|a...)*`, whose five bytes add four levels.
const MAX_BUILD_HEIGHT: u32 = 210;
/// Keeps an automaton to some tens of megabytes.
const MAX_BUILD_STEPS: u64 = 200_000_000;

// In steps of about 10 ns.
const STEPS_TO_START_BUILDING: u64 = 10_000;
const STEPS_TO_START_BUILDING_FOR_NAMES: u64 = 1_000;
const STEPS_TO_CUT_RANGE: u64 = 10;
const STEPS_TO_BUILD_STATE: u32 = 40;
const STEPS_TO_BUILD_RANGE: u32 = 200;
const STEPS_TO_FOLD_CHARACTER: u64 = 100;
const STEPS_TO_TRY_STATE: u64 = 3;

/// The states that every automaton has besides those of its pattern.
const FIXED_STATES: u64 = 4;
/// Building an automaton takes this many times as long as clearing its table before a match.
const BUILD_TO_CLEAR_RATIO: u64 = 100;
/// About how many characters have another case. Each of the others is passed over much more quickly.
const CASED_CHARACTERS: u64 = 3000;
const UNCASED_CHARACTERS_PER_FOLD: u64 = 50;
/// Adding other cases adds about one range for this many characters, but only up to a limit.
const FOLDED_CHARACTERS_PER_RANGE: u64 = 4;
const MAX_RANGES_FROM_FOLDING: u64 = 175;
/// A wide range is cut into one range for each length that a character can have in UTF-8.
const UTF8_LENGTHS: u64 = 4;

/// What it takes to match a valid pattern.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    /// Steps to build the automaton, or `None` if it is too large to build.
    pub to_build: Option<u64>,
    /// The same when its classes are first cut down to the characters of legal names.
    pub to_build_for_names: Option<u64>,
    instructions: u64,
}

impl Cost {
    pub(super) fn of(source: &str) -> Result<Self, SyntaxError> {
        let mut totals = Totals::default();
        let whole = parser::parse(source, &mut totals)?;
        let instructions = u64::from(whole.instructions);
        let to_translate = totals.characters_to_fold * STEPS_TO_FOLD_CHARACTER + totals.items_moved;
        let to_build = STEPS_TO_START_BUILDING
            + u64::from(whole.steps_to_build)
            // Branches that are classes are merged one at a time.
            + totals.choices * totals.ranges;
        let to_build_for_names = STEPS_TO_START_BUILDING_FOR_NAMES
            + instructions * u64::from(STEPS_TO_BUILD_STATE)
            + totals.ranges * STEPS_TO_CUT_RANGE;
        let [to_build, to_build_for_names] = [to_build, to_build_for_names].map(|steps| {
            Some(to_translate + steps)
                .filter(|steps| whole.build_height <= MAX_BUILD_HEIGHT && *steps <= MAX_BUILD_STEPS)
        });
        Ok(Self { to_build, to_build_for_names, instructions })
    }

    /// In the worst case every state is tried at every byte. Before that, a table as large as the automaton is cleared.
    pub(super) fn to_match(self, text_len: usize) -> u64 {
        let Some(to_build) = self.to_build else { return u64::MAX };
        let each_byte = (self.instructions + FIXED_STATES) * STEPS_TO_TRY_STATE;
        each_byte
            .saturating_mul((text_len as u64).saturating_add(1))
            .saturating_add(to_build / BUILD_TO_CLEAR_RATIO)
    }
}

/// Sums over the whole pattern. Repeat counts do not multiply them.
#[derive(Default)]
struct Totals {
    ranges: u64,
    characters_to_fold: u64,
    choices: u64,
    /// A list in `(?:...)` is copied into the list around it.
    items_moved: u64,
}

#[derive(Clone, Copy)]
struct Measure {
    shape: Shape,
    height: u32,
    /// How much stack it takes to build. A capture adds no level, and a repeat adds two.
    build_height: u32,
    instructions: u32,
    /// The largest product of nested repeat counts.
    copies: u32,
    steps_to_build: u32,
}

/// The kind of a node. Go merges some neighbours of the same kind, and those add no level of nesting.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Character,
    Text,
    Class,
    Sequence,
    Choice,
    Other,
}

impl Measure {
    fn within_limits(self) -> Result<Self, SyntaxError> {
        if self.copies > MAX_REPEAT {
            Err(SyntaxError::InvalidRepeatCount)
        } else if self.height > MAX_HEIGHT {
            Err(SyntaxError::TooDeep)
        } else if self.instructions > MAX_INSTRUCTIONS {
            Err(SyntaxError::TooLarge)
        } else {
            Ok(self)
        }
    }

    fn joined(self, other: Self, shape: Shape) -> Self {
        let added = |part: Self| u32::from(part.shape != shape);
        Self {
            shape,
            height: (self.height + added(self)).max(other.height + added(other)),
            build_height: (self.build_height + added(self)).max(other.build_height + added(other)),
            instructions: self.instructions + other.instructions + u32::from(shape == Shape::Choice),
            copies: self.copies.max(other.copies),
            steps_to_build: self.steps_to_build.saturating_add(other.steps_to_build),
        }
    }
}

impl Builder for Totals {
    type Node = Measure;

    fn atom(&mut self, atom: Atom) -> Result<Measure, SyntaxError> {
        let (shape, ranges) = match atom {
            Atom::Empty | Atom::Assertion(_) => (Shape::Other, 0),
            Atom::Literal { any_case, .. } => (Shape::Character, u64::from(any_case) * 2),
            Atom::Dot { .. } => (Shape::Class, UTF8_LENGTHS),
            Atom::Class(class) => {
                let (ranges, to_fold) = (class.ranges(), class.characters_to_fold());
                self.ranges += ranges;
                self.characters_to_fold +=
                    to_fold.min(CASED_CHARACTERS) + to_fold / UNCASED_CHARACTERS_PER_FOLD;
                let from_folding = (to_fold / FOLDED_CHARACTERS_PER_RANGE).min(MAX_RANGES_FROM_FOLDING);
                (Shape::Class, ranges + from_folding + UTF8_LENGTHS)
            }
        };
        if self.ranges > MAX_RANGES {
            return Err(SyntaxError::TooLarge);
        }
        let steps = ranges * u64::from(STEPS_TO_BUILD_RANGE) + u64::from(STEPS_TO_BUILD_STATE);
        let steps_to_build = u32::try_from(steps).unwrap_or(u32::MAX);
        Ok(Measure { shape, height: 1, build_height: 1, instructions: 1, copies: 1, steps_to_build })
    }

    fn repeat(&mut self, node: Measure, Count { min, max }: Count) -> Result<Measure, SyntaxError> {
        let times = max.unwrap_or(min).max(1);
        let instructions = match max {
            Some(max) => (max * node.instructions + max - min).max(1),
            None if min == 0 => node.instructions + 2,
            None => min * node.instructions + 1,
        };
        Measure {
            shape: Shape::Other,
            height: node.height + 1,
            build_height: node.build_height + 2,
            instructions,
            copies: if max == Some(0) { 1 } else { node.copies * times },
            steps_to_build: node.steps_to_build.saturating_add(STEPS_TO_BUILD_STATE).saturating_mul(times),
        }
        .within_limits()
    }

    fn capture(&mut self, node: Measure) -> Result<Measure, SyntaxError> {
        Measure { shape: Shape::Other, height: node.height + 1, instructions: node.instructions + 2, ..node }
            .within_limits()
    }

    fn sequence(&mut self, first: Measure, second: Measure) -> Result<Measure, SyntaxError> {
        self.items_moved += u64::from(second.instructions);
        let joined = first.joined(second, Shape::Sequence);
        let is_text = |part: Measure| matches!(part.shape, Shape::Character | Shape::Text);
        if is_text(first) && is_text(second) {
            return Measure { shape: Shape::Text, height: 1, build_height: 1, ..joined }.within_limits();
        }
        joined.within_limits()
    }

    fn choice(&mut self, first: Measure, second: Measure) -> Result<Measure, SyntaxError> {
        self.items_moved += u64::from(second.instructions);
        self.choices += 1;
        let joined = first.joined(second, Shape::Choice);
        let is_one_character = |part: Measure| matches!(part.shape, Shape::Character | Shape::Class);
        if is_one_character(first) && is_one_character(second) {
            return Ok(Measure {
                shape: Shape::Class,
                height: 1,
                build_height: 1,
                instructions: 1,
                ..joined
            });
        }
        joined.within_limits()
    }
}
