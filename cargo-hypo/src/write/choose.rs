//! Decides which tests the named items get.

use anyhow::{Result, anyhow, bail, ensure};
use syn::Item;

use super::api::{Api, Target};
use super::draft::{Draft, Refusals, labelled};
use super::inputs::{Generator, Obstacle, Written};
use super::laws;
use super::signatures::{self, Callable};
use super::types::{Ty, list};
use super::values::Values;
use super::{inverses, machine, traits};
use crate::tree::ItemId;

#[derive(Clone, Copy)]
pub enum Law {
    Roundtrip,
    Equivalent,
    Idempotent,
    BinaryOp,
}

/// What was named: a function, a method, or a type with all its methods.
enum Named {
    One(Callable),
    Type(Ty, Vec<Callable>),
}

struct Writer<'a> {
    values: Values<'a>,
    draft: Draft,
    /// The paths on the command line. What the user names gets its test even if that cannot fail.
    paths: &'a [String],
}

pub fn tests(api: &Api, paths: &[String], law: Option<Law>, refusals: &Refusals) -> Result<Draft> {
    let mut writer = Writer { values: Values::new(api, refusals), draft: Draft::default(), paths };
    let mut named = Vec::new();
    for path in paths {
        named.extend(resolve(api, path, &mut writer.draft)?);
    }
    match law {
        Some(law) => writer.by_law(named, law)?,
        None => named.iter().for_each(|named| writer.by_guess(named)),
    }
    Ok(Draft { helpers: writer.values.helpers, ..writer.draft })
}

fn resolve(api: &Api, path: &str, draft: &mut Draft) -> Result<Vec<Named>> {
    let item = |id: ItemId| {
        signatures::function(api, id).map(Named::One).or_else(|| {
            let ty = signatures::instance(api, id)?;
            Some(Named::Type(ty.clone(), signatures::methods(api, &ty)))
        })
    };
    match api.target(path)? {
        Target::Module(items) => {
            for call in api.macro_calls(path) {
                draft.omit(&call, "the items that a macro writes are not read");
            }
            for id in items.iter().filter(|&&id| matches!(api.tree.item(id), Item::Trait(_))) {
                draft.omit(&api.paths[id], "the methods of traits are not read");
            }
            Ok(items.into_iter().filter_map(item).collect())
        }
        Target::Item(id) => Ok(vec![
            item(id).ok_or_else(|| anyhow!("`{path}` is not a function, a struct or an enum"))?,
        ]),
        Target::Method(id, name) => {
            let Some(Named::Type(ty, methods)) = item(id) else {
                bail!("`{path}` is not a method")
            };
            let Some(method) = methods.iter().find(|method| method.name() == name) else {
                bail!(
                    "`{ty}` has no public method `{name}`, but: {}",
                    list(methods.iter().map(Callable::name))
                );
            };
            Ok(vec![Named::One(method.clone())])
        }
    }
}

/// Refuses a function that no test can call, or that allows only some arguments.
fn unrestricted(callable: &Callable) -> Result<(), Obstacle> {
    callable
        .obstacle
        .or(callable.contract.precondition)
        .map_or(Ok(()), |reason| Err(reason.to_owned()))
}

impl Writer<'_> {
    /// The text that `write` gives for `subject`. If there is none, the draft gets the reason.
    fn attempt(
        &mut self,
        subject: &str,
        write: impl FnOnce(&mut Values<'_>) -> Written,
    ) -> Option<String> {
        let refusal = self.values.refusal(subject).cloned();
        let written = refusal.map_or_else(|| write(&mut self.values), Err);
        written.inspect_err(|obstacle| self.draft.omit(subject, obstacle)).ok()
    }

    /// Writes a test of `subject` once, and tells whether there is one.
    fn add_as(&mut self, subject: String, write: impl FnOnce(&mut Values<'_>) -> Written) -> bool {
        let is_known = self.draft.tests.iter().any(|(known, _)| *known == subject);
        is_known
            || (self.attempt(&subject, write).map(|text| self.draft.tests.push((subject, text))))
                .is_some()
    }

    fn add(
        &mut self,
        called: &[&Callable],
        write: impl FnOnce(&mut Values<'_>) -> Written,
    ) -> bool {
        let subject = called.iter().map(|one| &*one.path).collect::<Vec<_>>().join("` with `");
        let obstacle = called.iter().find_map(|callable| callable.obstacle);
        self.add_as(subject, |values| obstacle.map_or_else(|| write(values), |why| Err(why.into())))
    }

    /// Marks `subject` as a test that only looks for panics. It is left out of the next draft if
    /// none of its `parts` can panic.
    fn only_for_panics(&mut self, subject: &str, parts: Vec<String>) {
        if !self.paths.iter().any(|path| subject.split('<').next() == Some(path)) {
            self.draft.only_for_panics.push((subject.to_owned(), parts));
        }
    }

    fn by_law(&mut self, named: Vec<Named>, law: Law) -> Result<()> {
        let mut all = Vec::new();
        for named in named {
            match (named, law) {
                (Named::One(callable), _) => all.push(callable),
                (Named::Type(_, methods), Law::Roundtrip) => all.extend(methods),
                (Named::Type(ty, _), _) => {
                    bail!("`{ty}` is a type; this option takes functions or methods")
                }
            }
        }
        match (law, &all[..]) {
            (Law::Roundtrip, [forward, backward]) => {
                self.add(&[forward, backward], |values| laws::roundtrip(values, forward, backward));
            }
            (Law::Roundtrip, _) => {
                all.iter().for_each(|callable| _ = self.roundtrips(callable));
                ensure!(
                    !self.draft.tests.is_empty() || !self.draft.omissions.is_empty(),
                    "no inverse was found; name the function and then its inverse"
                );
            }
            (Law::Equivalent, [_, _, ..]) => {
                self.add(&all.iter().collect::<Vec<_>>(), |values| laws::equivalent(values, &all));
            }
            (Law::Equivalent, _) => bail!("--equivalent takes two or more functions"),
            (Law::Idempotent, _) => all
                .iter()
                .for_each(|one| _ = self.add(&[one], |values| laws::idempotent(values, one))),
            (Law::BinaryOp, _) => all
                .iter()
                .for_each(|one| _ = self.add(&[one], |values| laws::binary_op(values, one))),
        }
        Ok(())
    }

    fn by_guess(&mut self, named: &Named) {
        let callables = match named {
            Named::One(callable) => vec![callable],
            Named::Type(ty, methods) => {
                self.trait_laws(ty);
                let has_machine =
                    methods.iter().any(|m| m.has_receiver && m.parameters[0].1.is_mutable())
                        && self.machine(ty, methods);
                methods
                    .iter()
                    .filter(|method| !method.parameters.is_empty())
                    .filter(|method| {
                        let is_covered = has_machine && machine::is_rule(method);
                        if is_covered {
                            self.roundtrips(method);
                        }
                        !is_covered
                    })
                    .collect()
            }
        };
        for callable in callables {
            // A round trip covers the encoder. It gives the decoder only valid input, so the
            // decoder gets a test of its own.
            let write = |values: &mut Values<'_>| {
                unrestricted(callable)?;
                laws::never_panics(values, callable)
            };
            if !self.roundtrips(callable) && self.add(&[callable], write) {
                self.only_for_panics(&callable.path, vec![callable.path.clone()]);
            }
        }
    }

    fn trait_laws(&mut self, ty: &Ty) {
        let api = self.values.api;
        for law in traits::LAWS.iter().filter(|law| law.applies(api, ty)) {
            self.add_as(format!("<{ty} as {}>", law.traits[0]), |values| law.test(values, ty));
        }
    }

    /// Writes the round trips of `callable`, and tells whether it is the forward half of one.
    fn roundtrips(&mut self, callable: &Callable) -> bool {
        let api = self.values.api;
        let neighbours = match &callable.owner {
            Some(owner) => signatures::methods(api, owner),
            None => api.paths.keys().filter_map(|&id| signatures::function(api, id)).collect(),
        };
        let mut is_forward = false;
        for other in &neighbours {
            for (forward, backward) in [(callable, other), (other, callable)] {
                // If a type has both `FromStr` and `parse`, one usually calls the other, so one
                // round trip is enough.
                let is_repeat = backward.name() == "from_str"
                    && neighbours
                        .iter()
                        .any(|one| one.name() == "parse" && inverses::undoes(one, forward));
                if inverses::undoes(backward, forward) && !is_repeat {
                    let is_written = self.add(&[forward, backward], |values| {
                        unrestricted(forward)?;
                        laws::roundtrip(values, forward, backward)
                    });
                    is_forward |= is_written && forward == callable;
                }
            }
        }
        is_forward
    }

    /// Tells whether the type has a machine now.
    fn machine(&mut self, ty: &Ty, methods: &[Callable]) -> bool {
        let subject = ty.to_string();
        if self.draft.tests.iter().any(|(known, _)| *known == subject) {
            return true;
        }
        let frame = self.attempt(&subject, |values| machine::frame(values, ty, methods));
        let Some(mut text) = frame else { return false };
        let mut parts = Vec::new();
        for method in methods.iter().filter(|method| machine::is_rule(method)) {
            let Some(rule) = self.attempt(&method.path, |values| {
                unrestricted(method)?;
                machine::rule(values, method)
            }) else {
                continue;
            };
            text += &labelled(&method.path, &rule);
            parts.push(method.path.clone());
            // A `&mut self` rule stays even if it cannot panic, since it makes the states that
            // other rules meet.
            if !method.parameters[0].1.is_mutable() {
                self.only_for_panics(&method.path, vec![method.path.clone()]);
            }
        }
        if !parts.is_empty() {
            self.draft.tests.push((subject.clone(), text + "}\n"));
            self.only_for_panics(&subject, parts);
        }
        true
    }
}
