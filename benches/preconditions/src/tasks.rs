//! Declares tasks, and runs hypo on them.

use std::any::Any;
use std::fmt::Debug;

use hypo::{Arbitrary, BoxedStrategy, Phase, Settings, Strategy, assume, st};

/// The tasks about one data structure or format.
pub struct Kind {
    pub name: &'static str,
    pub groups: Vec<Box<dyn Group>>,
}

/// Tasks with the same type of input and the same precondition.
pub trait Group {
    fn names(&self) -> Vec<&str>;

    /// For each task, how many inputs it took to fail, the rejected ones included.
    ///
    /// Until a property fails, hypo learns only which inputs were valid. So one run serves all
    /// the tasks, and gives each the count that a run of its own would.
    fn search(&self, seed: u64, inputs: u64) -> Vec<Option<u64>>;

    /// Finds and shrinks a failure of one task, unless `inputs` inputs find none.
    fn shrink(&self, task: usize, seed: u64, inputs: u64) -> Option<Shrunk>;

    /// The strategy of the inputs.
    #[cfg_attr(not(test), allow(dead_code))]
    fn inputs(&self) -> BoxedStrategy<Box<dyn Input>>;

    /// Checks the property of one task, with its bug or on the correct code.
    #[cfg_attr(not(test), allow(dead_code))]
    fn check(&self, task: usize, has_bug: bool, input: &dyn Input);
}

/// An input of any group.
pub trait Input: Any + Debug {}

impl<T: Any + Debug> Input for T {}

pub struct Shrunk {
    /// The value's `Debug` output.
    pub value: String,
    /// The calls after the first failure.
    pub calls: u64,
}

impl Shrunk {
    /// The number of constructors and numbers in the value.
    pub fn size(&self) -> usize {
        self.value.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count()
    }
}

/// Whether a property holds of a valid input, with one of the bugs `B` or with none.
type Holds<T, B> = fn(Option<B>, &T) -> bool;

pub struct Tasks<T, B> {
    is_valid: fn(&T) -> bool,
    properties: Vec<(&'static str, Holds<T, B>)>,
    tasks: Vec<(String, B, Holds<T, B>)>,
}

/// Starts a group of tasks whose inputs must meet `is_valid`.
pub fn assuming<T, B>(is_valid: fn(&T) -> bool) -> Box<Tasks<T, B>> {
    Box::new(Tasks { is_valid, properties: Vec::new(), tasks: Vec::new() })
}

impl<T, B: Copy + Debug> Tasks<T, B> {
    /// Adds a task for each of the `bugs` that make this property false.
    pub fn property(
        mut self: Box<Self>,
        name: &'static str,
        bugs: &[B],
        holds: Holds<T, B>,
    ) -> Box<Self> {
        self.properties.push((name, holds));
        self.tasks.extend(bugs.iter().map(|&bug| (format!("{name}, {bug:?}"), bug, holds)));
        self
    }
}

fn settings(seed: u64, inputs: u64) -> Settings {
    Settings::default().seed(seed).max_examples(inputs).source_literals(false)
}

impl<T: Arbitrary + Debug + 'static, B: Copy> Group for Tasks<T, B> {
    fn names(&self) -> Vec<&str> {
        self.tasks.iter().map(|(name, ..)| name.as_str()).collect()
    }

    fn inputs(&self) -> BoxedStrategy<Box<dyn Input>> {
        st::any::<T>().map(|input| Box::new(input) as Box<dyn Input>).boxed()
    }

    fn check(&self, task: usize, has_bug: bool, input: &dyn Input) {
        let input = (input as &dyn Any).downcast_ref().expect("the input is of this group");
        assume((self.is_valid)(input));
        let (_, bug, holds) = self.tasks[task];
        assert!(holds(has_bug.then_some(bug), input));
    }

    fn search(&self, seed: u64, inputs: u64) -> Vec<Option<u64>> {
        let (mut needed, mut count) = (vec![None; self.tasks.len()], 0);
        hypo::find(&settings(seed, inputs).phases([Phase::Generate]), st::any::<T>(), |input| {
            count += 1;
            if count > inputs {
                return true;
            }
            assume((self.is_valid)(input));
            for ((_, bug, holds), needed) in self.tasks.iter().zip(&mut needed) {
                if needed.is_none() && !holds(Some(*bug), input) {
                    *needed = Some(count);
                    for (name, holds) in &self.properties {
                        assert!(holds(None, input), "{name} is false with no bug, on {input:?}");
                    }
                }
            }
            needed.iter().all(Option::is_some)
        });
        needed
    }

    fn shrink(&self, task: usize, seed: u64, inputs: u64) -> Option<Shrunk> {
        let (_, bug, holds) = self.tasks[task];
        let (mut count, mut first_failure) = (0, None);
        let value = hypo::find(&settings(seed, inputs), st::any::<T>(), |input| {
            count += 1;
            if count > inputs && first_failure.is_none() {
                return true;
            }
            assume((self.is_valid)(input));
            let fails = !holds(Some(bug), input);
            if fails {
                first_failure.get_or_insert(count);
            }
            fails
        });
        Some(Shrunk { value: format!("{:?}", value?), calls: count - first_failure? })
    }
}
