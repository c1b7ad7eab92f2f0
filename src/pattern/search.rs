//! Walks several automata side by side, shortest strings first, and finds which of them can accept together.

use std::rc::Rc;

use foldhash::HashSet;

use super::alphabet::{Symbol, Symbols, byte_of};
use super::dfa::{REJECTS_ALL, StateId};
use super::formula::{Automata, TRUE, Term, Written, formulas, write_join};
use super::language::Operator;
use super::{Language, NameClass, Solver, Undecided, Universe};

/// The most that one search may take, whatever the budget. This bounds its memory to some tens of megabytes.
const MAX_STEPS: u64 = 8_000_000;
const STEPS_TO_START: u64 = 20;
/// What trying a symbol costs at least. It costs one step more for each term.
const STEPS_TO_TRY_SYMBOL: u64 = 2;
const STEPS_TO_ADD_POSITION: u64 = 12;

/// The strings to search among: those that are in each of these languages, or not in it if the flag is set.
pub(super) type Scope<'a> = [(&'a Language, bool)];

/// Everything that matters about the string that has been read so far.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Position {
    in_universe: StateId,
    /// The formula of the scope, and then one for each of `candidates`.
    terms: Vec<Term>,
    /// The languages that a longer string could still be in.
    candidates: Vec<usize>,
}

/// A position, and how the shortest string gets there.
struct Visit {
    position: Rc<Position>,
    len: usize,
    /// The visit before this one, and the symbol that was read.
    from: Option<(usize, Symbol)>,
}

/// Finds up to `limit` of the classes into which `languages` split the scope.
pub(super) fn classes(
    solver: &Solver<'_>,
    universe: Universe,
    scope: &Scope<'_>,
    languages: &[Language],
    limit: usize,
) -> Result<Vec<NameClass>, Undecided> {
    let legal = universe.dfa().ok_or(Undecided)?;
    let mut automata = Automata::default();
    let Some(start) = start(solver, universe, scope, languages, &mut automata)? else {
        return Ok(Vec::new());
    };
    solver.spend(STEPS_TO_START)?;

    let start = Rc::new(Position { in_universe: legal.start, ..start });
    let mut seen = HashSet::from_iter([Rc::clone(&start)]);
    let mut visits = vec![Visit { position: start, len: 0, from: None }];
    let (mut classes, mut known_classes) = (Vec::new(), HashSet::default());
    let (mut current, mut total_steps, mut next) = (0, 0, Position::default());
    while let Some(visit) = visits.get(current) {
        let (position, len) = (Rc::clone(&visit.position), visit.len);
        if legal.accepts(position.in_universe)
            && let Some(members) = position.members(&automata)
            && known_classes.insert(members.clone())
        {
            classes.push(NameClass { example: spell(&visits, current)?, members });
            if classes.len() == limit {
                break;
            }
        }

        // The first string to reach a position is a shortest one, so the length limit loses nothing here.
        let mut symbols = Symbols::default();
        if len < universe.max_len() {
            let in_universe = legal.edges(position.in_universe).iter().map(|edge| edge.first);
            in_universe.chain(automata.turning_points(&position.terms)).for_each(|it| symbols.insert(it));
        }
        let mut steps = 0;
        for symbol in symbols {
            next.in_universe = legal.next(position.in_universe, symbol);
            if next.in_universe == REJECTS_ALL {
                continue;
            }
            steps += STEPS_TO_TRY_SYMBOL + position.terms.len() as u64;
            if position.advance(symbol, &automata, &mut next) && !seen.contains(&next) {
                steps += STEPS_TO_ADD_POSITION + next.terms.len() as u64;
                let position = Rc::new(next.clone());
                seen.insert(Rc::clone(&position));
                visits.push(Visit { position, len: len + 1, from: Some((current, symbol)) });
            }
        }
        solver.spend(steps)?;
        total_steps += steps;
        if total_steps > MAX_STEPS {
            return Err(Undecided);
        }
        current += 1;
    }
    Ok(classes)
}

/// The position before any symbol, or `None` if the scope is plainly empty.
fn start<'a>(
    solver: &Solver<'_>,
    universe: Universe,
    scope: &Scope<'a>,
    languages: &'a [Language],
    automata: &mut Automata<'a>,
) -> Result<Option<Position>, Undecided> {
    let required = scope.iter().filter(|(_, negated)| !negated).map(|(language, _)| language.prefixes());
    let Some(prefixes) = required.max_by_key(|prefixes| prefixes.precision()) else { return Err(Undecided) };
    let context = (solver, universe, prefixes);

    let mut start = Position::default();
    let write = |part: &_, out: &mut _| automata.write(*part, context, out);
    let written = write_join(Operator::Intersection, scope, &mut start.terms, write)?;
    if !start.keep(written) {
        return Ok(None);
    }
    for (index, language) in languages.iter().enumerate() {
        let written = automata.write((language, false), context, &mut start.terms)?;
        if start.keep(written) {
            start.candidates.push(index);
        }
    }
    Ok(Some(start))
}

impl Position {
    /// Completes the formula that was just written. Returns false if no string can satisfy it.
    fn keep(&mut self, written: Written) -> bool {
        if written == Written::Constant(true) {
            self.terms.push(TRUE);
        }
        written != Written::Constant(false)
    }

    /// Writes the formulas after `symbol` to `next`. Returns false if that leaves the scope for good.
    fn advance(&self, symbol: Symbol, automata: &Automata<'_>, next: &mut Self) -> bool {
        next.terms.clear();
        next.candidates.clear();
        let mut formulas = formulas(&self.terms);
        let written = automata.advance(formulas.next().unwrap_or_default(), symbol, &mut next.terms);
        if !next.keep(written) {
            return false;
        }
        for (formula, index) in formulas.zip(&self.candidates) {
            let written = automata.advance(formula, symbol, &mut next.terms);
            if next.keep(written) {
                next.candidates.push(*index);
            }
        }
        true
    }

    /// The languages that the string is in, or `None` if it is not in the scope.
    fn members(&self, automata: &Automata<'_>) -> Option<Vec<usize>> {
        let mut accepted = formulas(&self.terms).map(|formula| automata.accepts(formula));
        accepted.next()?.then(|| {
            accepted.zip(&self.candidates).filter_map(|(is_in, index)| is_in.then_some(*index)).collect()
        })
    }
}

/// The string that leads to a visit. Every universe holds only valid UTF-8.
fn spell(visits: &[Visit], last: usize) -> Result<String, Undecided> {
    let step_to = |index: usize| visits.get(index)?.from;
    let steps = std::iter::successors(step_to(last), |(before, _)| step_to(*before));
    let mut bytes = Vec::from_iter(steps.map(|(_, symbol)| byte_of(symbol)));
    bytes.reverse();
    String::from_utf8(bytes).map_err(|_| Undecided)
}
