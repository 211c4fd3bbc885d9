//! The strings that several regexes all match, as the product of their automata.
//!
//! A string is drawn as a walk: a list of free steps, then the shortest way to a match. Deleting a
//! step therefore always leaves a member.

use std::collections::{HashMap, HashSet, VecDeque};

use hypo_core::Data;
use hypo_core::draw::{self, CharSet, List, Size};
use hypo_core::strategy::{Choices, Inverted};

use super::{Assertion, Grammar, Id, Part};

/// The most nodes of one regex's automaton, and the most edges of a product.
const MAX_NODES: usize = 50_000;
const MAX_EDGES: usize = 200_000;

/// One character of each kind that anchors and ASCII word boundaries can tell apart.
const KINDS: [char; 4] = ['a', ' ', '\n', '\r'];

/// The automaton would be past its limits.
pub(crate) struct TooLarge;

enum Node<'a> {
    Match,
    Char(CharSet, usize),
    Check(&'a Assertion, usize),
    Split(Vec<usize>),
}

/// The Thompson automaton of one regex. Node 0 is the match.
struct Automaton<'a> {
    grammar: &'a Grammar,
    nodes: Vec<Node<'a>>,
}

impl<'a> Automaton<'a> {
    fn add(&mut self, node: Node<'a>) -> Result<usize, TooLarge> {
        self.nodes.push(node);
        if self.nodes.len() > MAX_NODES { Err(TooLarge) } else { Ok(self.nodes.len() - 1) }
    }

    /// The node that matches the part `id` and then goes on to `next`.
    fn build(&mut self, id: Id, next: usize) -> Result<usize, TooLarge> {
        match &self.grammar.parts[id] {
            &Part::Literal(c) => self.add(Node::Char(set([(c, c)]), next)),
            Part::Class(set) | Part::Byte(set) => self.add(Node::Char(set.clone(), next)),
            Part::Assertion(holds) => self.add(Node::Check(holds, next)),
            Part::Sequence(ids) => {
                ids.iter().rev().try_fold(next, |next, &id| self.build(id, next))
            }
            Part::Alternatives(ids, _) => {
                let starts =
                    ids.iter().map(|&id| self.build(id, next)).collect::<Result<_, _>>()?;
                self.add(Node::Split(starts))
            }
            &Part::Repeat(id, Size { min, max }) => {
                let mut start = next;
                if max == usize::MAX {
                    start = self.add(Node::Match)?;
                    self.nodes[start] = Node::Split(vec![next, self.build(id, start)?]);
                } else {
                    for _ in min..max {
                        let once = self.build(id, start)?;
                        start = self.add(Node::Split(vec![next, once]))?;
                    }
                }
                (0..min).try_fold(start, |next, _| self.build(id, next))
            }
            Part::Rule { .. } => unreachable!("a regex has no rules"),
        }
    }

    /// The characters and matches that `start` leads to between these two kinds of character.
    fn closure(&self, start: usize, before: Option<char>, after: Option<char>) -> Vec<&Node<'a>> {
        let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![start]);
        while let Some(at) = pending.pop() {
            match &self.nodes[at] {
                _ if !seen.insert(at) => {}
                Node::Split(nexts) => pending.extend(nexts.iter().rev()),
                Node::Check(assertion, next) => {
                    pending.extend(holds(assertion, before, after).then_some(next));
                }
                node => found.push(node),
            }
        }
        found
    }
}

fn holds(assertion: &Assertion, before: Option<char>, after: Option<char>) -> bool {
    let text = String::from_iter(before.into_iter().chain(after));
    assertion(text.as_bytes(), before.is_some().into())
}

fn set<const N: usize>(ranges: [(char, char); N]) -> CharSet {
    CharSet::from_ranges(ranges).expect("it has members")
}

/// The characters of one of the [`KINDS`].
fn members(kind: char) -> CharSet {
    match kind {
        'a' => set([('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
        ' ' => set([
            ('\0', '\t'),
            ('\x0b', '\x0c'),
            ('\x0e', '/'),
            (':', '@'),
            ('[', '^'),
            ('`', '`'),
            ('{', char::MAX),
        ]),
        _ => set([(kind, kind)]),
    }
}

fn intersection(one: &CharSet, other: &CharSet) -> Option<CharSet> {
    let overlaps = |(lo, hi): (char, char)| other.ranges().map(move |r| (lo.max(r.0), hi.min(r.1)));
    CharSet::from_ranges(one.ranges().flat_map(overlaps).filter(|(lo, hi)| lo <= hi))
}

impl Grammar {
    /// Whether it has an assertion that looks at characters, as `\b` does and `^` does not.
    pub(crate) fn has_boundaries(&self) -> bool {
        let sides = || KINDS.into_iter().map(Some).chain([None]);
        let plain = |side: Option<char>| side.map(|_| KINDS[0]);
        self.parts.iter().any(|part| {
            let Part::Assertion(it) = part else { return false };
            sides().any(|a| sides().any(|b| holds(it, a, b) != holds(it, plain(a), plain(b))))
        })
    }
}

struct State {
    /// The characters that may come next, with the state after them. The nearest to a match is first.
    edges: Vec<(CharSet, usize)>,
    /// The number of characters from here to a match.
    distance: usize,
}

/// A set of strings that is not empty. State 0 is the start.
pub(crate) struct Product {
    states: Vec<State>,
    longest: usize,
}

impl Product {
    /// The strings of `size` that all of `grammars` match, if there are any.
    pub(crate) fn new(grammars: &[&Grammar], size: Size) -> Result<Option<Self>, TooLarge> {
        let mut states = explore(grammars, 0)?;
        if states[0].distance < size.min {
            states = explore(grammars, size.min)?;
        }
        let is_possible = states[0].distance <= size.max && states[0].distance < usize::MAX;
        Ok(is_possible.then_some(Self { states, longest: size.max }))
    }

    pub(crate) fn draw(&self, data: &mut Data) -> String {
        let (mut text, mut state, mut room) = (String::new(), &self.states[0], self.longest);
        let mut steps = List::begin(data, Size { min: state.distance, max: self.longest });
        while steps.more(data) {
            let fitting = state.edges.partition_point(|edge| self.states[edge.1].distance < room);
            if fitting > 0 {
                let (set, next) = &state.edges[draw::index(data, fitting)];
                text.push(draw::character(data, set));
                (state, room) = (&self.states[*next], room - 1);
            }
        }
        while state.distance > 0 {
            let (set, next) = &state.edges[0];
            text.push(draw::character(data, set));
            state = &self.states[*next];
        }
        text
    }

    pub(crate) fn invert(&self, text: &str, out: &mut Choices) -> Inverted {
        // For each length, the states that are reached: each with the entry and the edge before it.
        let mut layers = vec![vec![(0, 0, 0)]];
        for c in text.chars() {
            let (mut layer, mut seen) = (Vec::new(), HashSet::new());
            for (from, &(state, ..)) in layers[layers.len() - 1].iter().enumerate() {
                for (edge, (set, next)) in self.states[state].edges.iter().enumerate() {
                    if set.contains(c) && seen.insert(*next) {
                        layer.push((*next, from, edge));
                    }
                }
            }
            layers.push(layer);
        }
        let is_match = |entry: &(usize, _, _)| self.states[entry.0].distance == 0;
        let mut at = layers[layers.len() - 1].iter().position(is_match).ok_or(out.outside())?;
        let mut edges = Vec::new();
        for layer in layers[1..].iter().rev() {
            edges.push(layer[at].2);
            at = layer[at].1;
        }
        let steps = edges.into_iter().rev().zip(text.chars());
        out.list(Size { min: 0, max: self.longest }, steps, |(edge, c), out| {
            out.index(edge).and_then(|()| out.character(c, &CharSet::all()))
        })
    }
}

/// The states of the product, in which a match has at least `shortest` characters.
fn explore(grammars: &[&Grammar], shortest: usize) -> Result<Vec<State>, TooLarge> {
    let (mut automata, mut starts) = (Vec::new(), Vec::new());
    for grammar in grammars {
        let mut automaton = Automaton { grammar, nodes: vec![Node::Match] };
        starts.push(automaton.build(grammar.root, 0)?);
        automata.push(automaton);
    }
    let kinds = match grammars.iter().any(|grammar| grammar.has_boundaries()) {
        true => Vec::from(KINDS.map(|kind| (kind, members(kind)))),
        false => vec![(KINDS[0], CharSet::all())],
    };
    // A state is a node of each automaton, the kind of the last character, and the length so far.
    let mut keys = vec![(starts, None, 0)];
    let mut known = HashMap::from([(keys[0].clone(), 0)]);
    let (mut states, mut work) = (Vec::new(), 0);
    while let Some((nodes, before, len)) = keys.get(states.len()).cloned() {
        let closures =
            |after| automata.iter().zip(&nodes).map(move |(it, &at)| it.closure(at, before, after));
        let mut edges = Vec::new();
        for (kind, members) in &kinds {
            let mut ways = vec![(members.clone(), Vec::new())];
            for closure in closures(Some(*kind)) {
                work += ways.len() * closure.len();
                if work > MAX_EDGES {
                    return Err(TooLarge);
                }
                let joined = |(set, nexts): &(CharSet, Vec<usize>), node: &Node<'_>| {
                    let Node::Char(own, next) = node else { return None };
                    Some((intersection(set, own)?, [&nexts[..], &[*next]].concat()))
                };
                let pairs = ways.iter().flat_map(|way| closure.iter().map(move |node| (way, node)));
                ways = pairs.filter_map(|(way, node)| joined(way, node)).collect();
            }
            for (set, nexts) in ways {
                let key = (nexts, Some(*kind), shortest.min(len + 1));
                let next = *known.entry(key.clone()).or_insert(keys.len());
                keys.extend((next == keys.len()).then_some(key));
                edges.push((set, next));
            }
        }
        let ends = closures(None).all(|nodes| nodes.iter().any(|node| matches!(node, Node::Match)));
        states
            .push(State { edges, distance: if ends && len == shortest { 0 } else { usize::MAX } });
    }
    measure(&mut states);
    Ok(states)
}

/// Finds each state's distance from a match, and drops the edges that lead to none.
fn measure(states: &mut [State]) {
    let mut sources = vec![Vec::new(); states.len()];
    for (from, state) in states.iter().enumerate() {
        state.edges.iter().for_each(|edge| sources[edge.1].push(from));
    }
    let mut distances = Vec::from_iter(states.iter().map(|state| state.distance));
    let mut pending = VecDeque::from_iter((0..states.len()).filter(|&at| distances[at] == 0));
    while let Some(at) = pending.pop_front() {
        for &from in &sources[at] {
            if distances[from] == usize::MAX {
                distances[from] = distances[at] + 1;
                pending.push_back(from);
            }
        }
    }
    for (state, &distance) in states.iter_mut().zip(&distances) {
        state.distance = distance;
        state.edges.retain(|edge| distances[edge.1] < usize::MAX);
        state.edges.sort_by_key(|edge| distances[edge.1]);
    }
}
