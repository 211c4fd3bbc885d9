//! Finds the choices by which a grammar gives a string.
//!
//! The search backtracks on a stack of its own, and never tries one state at one offset twice, so
//! for a regex it is linear in the text. A recursive rule is matched once at each offset, and its
//! results are shared by all callers there, as in a GLL parser. That makes left recursion and
//! ambiguity safe.

use std::collections::{HashMap, HashSet};

use hypo_core::choice::Choice;
use hypo_core::strategy::{Choices, Inverted, NoChoices};

use super::{Grammar, Id, Part};

/// The most steps of one search.
const MAX_STEPS: usize = 30_000_000;

/// The state in which nothing is left of the current call.
const DONE: usize = 0;

/// The search took more than [`MAX_STEPS`].
pub(crate) struct GaveUp;

/// What is left to match: a part, from one of its steps on, and then the state `next`.
#[derive(Clone, Copy, Default)]
struct State {
    part: Id,
    /// The element of a sequence, the alternative, or the repetitions so far.
    step: usize,
    next: usize,
    /// The states of this step's part and of the following step, once they have been made.
    links: Option<(usize, usize)>,
}

/// One partial parse of the text.
#[derive(Clone, Copy)]
struct Path {
    state: usize,
    /// The call of a recursive rule that this path is inside. Call 0 is the whole text.
    call: usize,
    at: usize,
    /// The index in `steps` of its last choice since the start of that call, if it has made any.
    trail: Option<u32>,
}

/// What a path has chosen.
#[derive(Clone, Copy)]
enum Chosen {
    Flag(bool),
    Index(u32),
    Char(char),
    /// All the choices of a finished call, given by its last step.
    Call(Option<u32>),
}

/// The paths that wait for a recursive rule at one offset, and the paths on which it has ended.
#[derive(Default)]
struct Call {
    callers: Vec<Path>,
    ends: Vec<Path>,
}

struct Parser<'a> {
    grammar: &'a Grammar,
    text: &'a [u8],
    states: Vec<State>,
    /// Each step of any path, with the one before it.
    steps: Vec<(Chosen, Option<u32>)>,
    untried: Vec<Path>,
    tried: HashSet<u128>,
    calls: Vec<Call>,
    /// Each call, by its rule and its offset.
    started: HashMap<(Id, usize), usize>,
    /// The first state of each recursive rule.
    entries: HashMap<Id, usize>,
}

fn first_char(text: &[u8]) -> Option<char> {
    match *text.first()? {
        byte @ ..0x80 => Some(byte as char),
        _ => text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next(),
    }
}

impl Grammar {
    pub(crate) fn invert(&self, text: &[u8], out: &mut Choices) -> Inverted {
        match self.parse(text) {
            Ok(Some(choices)) => out.extend(choices),
            Ok(None) => out.require(false),
            Err(GaveUp) => Err(NoChoices::GaveUp),
        }
    }

    /// The choices that give `text`, if it is a member.
    pub(crate) fn parse(&self, text: &[u8]) -> Result<Option<Vec<Choice>>, GaveUp> {
        let mut parser = Parser {
            grammar: self,
            text,
            states: vec![State::default(), State { part: self.root, ..State::default() }],
            steps: Vec::new(),
            untried: Vec::new(),
            tried: HashSet::new(),
            calls: vec![Call::default()],
            started: HashMap::new(),
            entries: HashMap::new(),
        };
        let mut path = Path { state: 1, call: 0, at: 0, trail: None };
        let mut work = 0;
        while (path.state, path.call, path.at) != (DONE, 0, text.len()) {
            match parser.advance(path).or_else(|| parser.untried.pop()) {
                Some(next) => path = next,
                None => return Ok(None),
            }
            work += 1;
            if work > MAX_STEPS || parser.steps.len() > MAX_STEPS {
                return Err(GaveUp);
            }
        }
        Ok(Some(parser.choices(path.trail)))
    }
}

impl Parser<'_> {
    /// The path after its next step, unless it ends here. Other ways go to `untried`.
    fn advance(&mut self, path: Path) -> Option<Path> {
        let (State { part, step, next, .. }, rest) =
            (self.states[path.state], &self.text[path.at..]);
        let past = |len: usize| Path { state: next, at: path.at + len, ..path };
        if path.state == DONE {
            return self.end_call(path);
        }
        Some(match &self.grammar.parts[part] {
            &Part::Literal(c) => past(first_char(rest).filter(|&own| own == c)?.len_utf8()),
            Part::Class(set) => {
                let c = first_char(rest).filter(|&c| set.contains(c))?;
                self.choose(past(c.len_utf8()), Chosen::Char(c))
            }
            Part::Byte(set) => {
                let c = Some(char::from(*rest.first()?)).filter(|&c| set.contains(c))?;
                self.choose(past(1), Chosen::Char(c))
            }
            Part::Assertion(holds) => holds(self.text, path.at).then_some(past(0))?,
            Part::Sequence(ids) if step == ids.len() => past(0),
            &Part::Rule { body, recursive: true, .. } => return self.call(body, past(0)),
            Part::Sequence(_) | Part::Rule { .. } => {
                Path { state: self.links(path.state).0, ..path }
            }
            Part::Alternatives(ids, _) => {
                (step > 0 || self.is_new(path)).then_some(())?;
                let (inner, later) = self.links(path.state);
                if step + 1 < ids.len() {
                    self.untried.push(Path { state: later, ..path });
                }
                self.choose(Path { state: inner, ..path }, Chosen::Index(step as u32))
            }
            Part::Repeat(_, size) => {
                self.is_new(path).then_some(())?;
                if step >= size.min {
                    let ended = self.choose(past(0), Chosen::Flag(false));
                    self.untried.push(ended);
                }
                let inner = (step < size.max).then(|| self.links(path.state).0)?;
                self.choose(Path { state: inner, ..path }, Chosen::Flag(true))
            }
        })
    }

    fn is_new(&mut self, Path { state, call, at, .. }: Path) -> bool {
        self.tried.insert((state as u128) << 96 | (call as u128) << 64 | at as u128)
    }

    fn choose(&mut self, path: Path, chosen: Chosen) -> Path {
        self.steps.push((chosen, path.trail));
        Path { trail: Some(self.steps.len() as u32 - 1), ..path }
    }

    /// Calls the recursive rule `body`. `caller` goes on from each place where the rule ends: those
    /// already found, and those found later.
    fn call(&mut self, body: Id, caller: Path) -> Option<Path> {
        let new = self.calls.len();
        let call = *self.started.entry((body, caller.at)).or_insert(new);
        if call == new {
            self.calls.push(Call::default());
        }
        self.calls[call].callers.push(caller);
        (0..self.calls[call].ends.len())
            .for_each(|end| self.resume(caller, self.calls[call].ends[end]));
        let state = *self.entries.entry(body).or_insert_with(|| {
            self.states.push(State { part: body, ..State::default() });
            self.states.len() - 1
        });
        (call == new).then_some(Path { state, call, at: caller.at, trail: None })
    }

    fn end_call(&mut self, end: Path) -> Option<Path> {
        if self.is_new(end) {
            self.calls[end.call].ends.push(end);
            let callers = 0..self.calls[end.call].callers.len();
            callers.for_each(|caller| self.resume(self.calls[end.call].callers[caller], end));
        }
        None
    }

    fn resume(&mut self, caller: Path, end: Path) {
        let path = self.choose(Path { at: end.at, ..caller }, Chosen::Call(end.trail));
        self.untried.push(path);
    }

    /// The states of the part inside the state `id`, and of its next step.
    fn links(&mut self, id: usize) -> (usize, usize) {
        let state @ State { part, step, next, .. } = self.states[id];
        if let Some(links) = state.links {
            return links;
        }
        let (inner, mut later) = (self.states.len(), self.states.len() + 1);
        let (part, next) = match &self.grammar.parts[part] {
            Part::Sequence(ids) => (ids[step], later),
            Part::Alternatives(ids, _) => (ids[step], next),
            &Part::Repeat(part, size) => {
                // With no upper bound, all counts past the least are one state.
                if size.max == usize::MAX && step == size.min {
                    later = id;
                }
                (part, later)
            }
            &Part::Rule { body, .. } => (body, next),
            _ => unreachable!("a leaf has no steps"),
        };
        self.states.push(State { part, step: 0, next, links: None });
        self.states.push(State { step: step + 1, ..state });
        *self.states[id].links.insert((inner, later))
    }

    fn choices(&self, trail: Option<u32>) -> Vec<Choice> {
        let (mut choices, mut pending) = (Vec::new(), Vec::from_iter(trail));
        while let Some(step) = pending.pop() {
            let (chosen, before) = self.steps[step as usize];
            pending.extend(before);
            match chosen {
                Chosen::Flag(more) => choices.push(Choice::Bool(more)),
                Chosen::Index(index) => choices.push(Choice::Int(index.into())),
                Chosen::Char(c) => choices.push(Choice::Char(c)),
                Chosen::Call(trail) => pending.extend(trail),
            }
        }
        choices.reverse();
        choices
    }
}
