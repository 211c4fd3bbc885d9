//! Machines that were written after the generator was last tuned.

use std::collections::{BTreeMap, BTreeSet};

use crate::libraries::same;

/// A map both ways. A pair that displaces two others leaves one of them in the reverse map.
#[derive(Clone, Debug, Default)]
pub struct BiMap {
    by_name: BTreeMap<String, u32>,
    by_number: BTreeMap<u32, String>,
    model: Vec<(String, u32)>,
}

impl BiMap {
    fn insert(&mut self, name: String, number: u32) {
        let old_number = self.by_name.insert(name.clone(), number);
        match self.by_number.insert(number, name.clone()) {
            Some(old_name) if old_name != name => _ = self.by_name.remove(&old_name),
            Some(_) => {}
            None => _ = old_number.map(|old| self.by_number.remove(&old)),
        }
        self.model.retain(|pair| pair.0 != name && pair.1 != number);
        self.model.push((name, number));
    }

    fn remove(&mut self, name: String) {
        if let Some(number) = self.by_name.remove(&name) {
            self.by_number.remove(&number);
        }
        self.model.retain(|pair| pair.0 != name);
    }

    fn name_of(&mut self, number: u32) {
        let pair = self.model.iter().find(|pair| pair.1 == number);
        same(self.by_number.get(&number), pair.map(|pair| &pair.0));
    }
}

machine! {
    displaced_pair: BiMap,
    rules: [insert(name: String, number: u32), remove(name: String), name_of(number: u32)],
    shortest: [
        insert(name: "a".into(), number: 0), insert(name: "b".into(), number: 1),
        insert(name: "a".into(), number: 1), name_of(number: 0),
    ],
}

/// Collecting old versions spares those that the newest snapshot reads, and not the oldest's.
#[derive(Clone, Debug, Default)]
pub struct Versions {
    time: u64,
    versions: BTreeMap<(u16, u64), i64>,
    current: BTreeMap<u16, i64>,
    snapshots: BTreeMap<u8, (u64, BTreeMap<u16, i64>)>,
}

impl Versions {
    fn put(&mut self, key: u16, value: i64) {
        self.time += 1;
        self.versions.insert((key, self.time), value);
        self.current.insert(key, value);
    }

    fn snapshot(&mut self, id: u8) {
        self.snapshots.insert(id, (self.time, self.current.clone()));
    }

    fn release(&mut self, id: u8) {
        self.snapshots.remove(&id);
    }

    fn collect(&mut self) {
        let horizon = self.snapshots.values().map(|snapshot| snapshot.0).max().unwrap_or(self.time);
        let all = self.versions.clone();
        self.versions.retain(|&(key, time), _| {
            !all.keys().any(|&(other, later)| other == key && time < later && later <= horizon)
        });
    }

    fn read(&mut self, id: u8, key: u16) {
        if let Some((time, model)) = self.snapshots.get(&id) {
            let newest = self.versions.range((key, 0)..=(key, *time)).next_back();
            same(newest.map(|version| version.1), model.get(&key));
        }
    }
}

machine! {
    oldest_snapshot: Versions,
    rules: [
        put(key: u16, value: i64), snapshot(id: u8), release(id: u8), collect(),
        read(id: u8, key: u16),
    ],
    shortest: [
        put(key: 0, value: 0), snapshot(id: 0), put(key: 0, value: 0), snapshot(id: 1), collect(),
        read(id: 0, key: 0),
    ],
}

/// A queue that deletes lazily. A job that is cancelled and added again keeps its old priority too.
#[derive(Clone, Debug, Default)]
pub struct Jobs {
    heap: BTreeSet<(u8, u32)>,
    live: BTreeSet<u32>,
    model: BTreeSet<(u8, u32)>,
}

impl Jobs {
    fn add(&mut self, job: u32, priority: u8) {
        if self.live.insert(job) {
            self.heap.insert((priority, job));
            self.model.insert((priority, job));
        }
    }

    fn cancel(&mut self, job: u32) {
        self.live.remove(&job);
        self.model.retain(|entry| entry.1 != job);
    }

    fn next(&mut self) {
        let mut popped = std::iter::from_fn(|| self.heap.pop_last()).map(|entry| entry.1);
        let job = popped.find(|job| self.live.remove(job));
        same(job, self.model.pop_last().map(|entry| entry.1));
    }
}

machine! {
    stale_priority: Jobs,
    rules: [add(job: u32, priority: u8), cancel(job: u32), next()],
    shortest: [
        add(job: 0, priority: 2), cancel(job: 0), add(job: 0, priority: 0), add(job: 1, priority: 1),
        next(),
    ],
}

/// Leaving a group drops its permissions from the user's cache, though another group grants them.
#[derive(Clone, Debug, Default)]
pub struct Access {
    members: BTreeSet<(u32, String)>,
    grants: BTreeSet<(String, u8)>,
    cache: BTreeSet<(u32, u8)>,
}

impl Access {
    fn join(&mut self, user: u32, group: String) {
        let grants = self.grants.iter().filter(|grant| grant.0 == group);
        self.cache.extend(grants.map(|grant| (user, grant.1)));
        self.members.insert((user, group));
    }

    fn leave(&mut self, user: u32, group: String) {
        if self.members.remove(&(user, group.clone())) {
            let is_granted = |right| self.grants.contains(&(group.clone(), right));
            self.cache.retain(|&(other, right)| other != user || !is_granted(right));
        }
    }

    fn grant(&mut self, group: String, right: u8) {
        let members = self.members.iter().filter(|member| member.1 == group);
        self.cache.extend(members.map(|member| (member.0, right)));
        self.grants.insert((group, right));
    }

    fn check(&mut self, user: u32, right: u8) {
        let mut groups = self.members.iter().filter(|member| member.0 == user);
        let is_allowed = groups.any(|member| self.grants.contains(&(member.1.clone(), right)));
        same(self.cache.contains(&(user, right)), is_allowed);
    }
}

machine! {
    second_group: Access,
    rules: [
        join(user: u32, group: String), leave(user: u32, group: String),
        grant(group: String, right: u8), check(user: u32, right: u8),
    ],
    shortest: [
        join(user: 0, group: "a".into()), join(user: 0, group: "b".into()),
        grant(group: "a".into(), right: 0), grant(group: "b".into(), right: 0),
        leave(user: 0, group: "a".into()), check(user: 0, right: 0),
    ],
}

/// A pool of three. A connection that breaks while it is idle is dropped, but its permit is not.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    idle: u8,
    lent: u8,
    opened: u8,
}

impl Pool {
    fn acquire(&mut self) {
        let is_given = self.idle > 0 || self.opened < 3;
        same(is_given, self.lent < 3);
        if is_given {
            self.opened += u8::from(self.idle == 0);
            (self.idle, self.lent) = (self.idle.saturating_sub(1), self.lent + 1);
        }
    }

    fn release(&mut self, is_broken: bool) {
        self.lent -= 1;
        if is_broken { self.opened -= 1 } else { self.idle += 1 }
    }

    fn ping(&mut self, is_broken: bool) {
        self.idle -= u8::from(is_broken);
    }

    fn close_idle(&mut self) {
        self.opened -= std::mem::take(&mut self.idle);
    }
}

machine! {
    lost_permit: Pool,
    rules: [
        acquire(), release(is_broken: bool) if |pool| pool.lent > 0,
        ping(is_broken: bool) if |pool| pool.idle > 0, close_idle(),
    ],
    shortest: [
        acquire(), release(is_broken: false), ping(is_broken: true), acquire(), acquire(), acquire(),
    ],
}

/// Merging an item into another overwrites the reservations of the second.
#[derive(Clone, Debug, Default)]
pub struct Shop {
    /// The stock of each item, and how much of it is reserved.
    system: BTreeMap<String, (u32, u32)>,
    available: BTreeMap<String, u32>,
}

impl Shop {
    fn stock(&mut self, item: String, count: u8) {
        self.system.entry(item.clone()).or_default().0 += u32::from(count);
        *self.available.entry(item).or_default() += u32::from(count);
    }

    fn reserve(&mut self, item: String, count: u8) {
        if let Some(left) = self.available.get_mut(&item).filter(|left| **left >= count.into()) {
            *left -= u32::from(count);
            self.system.entry(item).or_default().1 += u32::from(count);
        }
    }

    fn merge(&mut self, from: String, to: String) {
        if let Some((stock, reserved)) = self.system.remove(&from) {
            let entry = self.system.entry(to.clone()).or_default();
            *entry = (entry.0 + stock, reserved);
            let moved = self.available.remove(&from).unwrap_or(0);
            *self.available.entry(to).or_default() += moved;
        }
    }

    fn query(&mut self, item: String) {
        let left = self.system.get(&item).map(|(stock, reserved)| stock - reserved);
        same(left, self.available.get(&item).copied());
    }
}

machine! {
    merged_reservation: Shop,
    rules: [
        stock(item: String, count: u8), reserve(item: String, count: u8),
        merge(from: String, to: String), query(item: String),
    ],
    shortest: [
        stock(item: "a".into(), count: 1), reserve(item: "a".into(), count: 1),
        stock(item: "b".into(), count: 0), merge(from: "b".into(), to: "a".into()),
        query(item: "a".into()),
    ],
}

/// Undoing a union that joined nothing undoes the union before it.
#[derive(Clone, Debug, Default)]
pub struct Components {
    parents: BTreeMap<u16, u16>,
    joined: Vec<u16>,
    edges: Vec<(u16, u16)>,
}

impl Components {
    fn root(&self, node: u16) -> u16 {
        self.parents.get(&node).map_or(node, |&parent| self.root(parent))
    }

    fn union(&mut self, a: u16, b: u16) {
        let roots = (self.root(a), self.root(b));
        if roots.0 != roots.1 {
            self.parents.insert(roots.0, roots.1);
            self.joined.push(roots.0);
        }
        self.edges.push((a, b));
    }

    fn undo(&mut self) {
        self.edges.pop();
        self.joined.pop().map(|root| self.parents.remove(&root));
    }

    fn connected(&mut self, a: u16, b: u16) {
        let mut reached = BTreeSet::from([a]);
        for _ in &self.edges {
            for &(from, to) in &self.edges {
                if reached.contains(&from) || reached.contains(&to) {
                    reached.extend([from, to]);
                }
            }
        }
        same(self.root(a) == self.root(b), reached.contains(&b));
    }
}

machine! {
    idle_union: Components,
    rules: [union(a: u16, b: u16), undo() if |all| !all.edges.is_empty(), connected(a: u16, b: u16)],
    shortest: [union(a: 0, b: 1), union(a: 0, b: 0), undo(), connected(a: 0, b: 1)],
}

/// A build counts the inputs that are ready. One that is rebuilt is counted again, so a target with
/// two inputs starts before its second.
#[derive(Clone, Debug, Default)]
pub struct Build {
    inputs: BTreeSet<(u64, u64)>,
    ready: BTreeMap<u64, usize>,
    built: BTreeSet<u64>,
}

impl Build {
    fn depend(&mut self, target: u64, input: u64) {
        if self.inputs.insert((target, input)) && self.built.contains(&input) {
            *self.ready.entry(target).or_default() += 1;
        }
    }

    fn finish(&mut self, input: u64) {
        self.built.insert(input);
        for &(target, _) in self.inputs.iter().filter(|edge| edge.1 == input) {
            *self.ready.entry(target).or_default() += 1;
        }
    }

    fn clean(&mut self) {
        (self.ready, self.built) = Default::default();
    }

    fn can_start(&mut self, target: u64) {
        let mut inputs = self.inputs.iter().filter(|edge| edge.0 == target);
        let is_ready = self.ready.get(&target).copied().unwrap_or(0) >= inputs.clone().count();
        same(is_ready, inputs.all(|edge| self.built.contains(&edge.1)));
    }
}

machine! {
    counted_twice: Build,
    rules: [depend(target: u64, input: u64), finish(input: u64), clean(), can_start(target: u64)],
    shortest: [
        depend(target: 0, input: 1), depend(target: 0, input: 2), finish(input: 1), finish(input: 1),
        can_start(target: 0),
    ],
}
