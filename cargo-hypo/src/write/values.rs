//! Strategies for the types that a test needs, with a helper function for each of the crate's own.

use std::rc::Rc;

use super::api::Api;
use super::draft::{Refusals, labelled};
use super::inputs::{Generator, MOST_PARTS, Obstacle, SMALL, Written, or_any};
use super::signatures::{self, Callable};
use super::types::{Ty, list, snake, tuple};
use super::{builders, results};

/// The types of std that are `Arbitrary` when their arguments are, beside numbers.
const STD: &str = "bool char String Vec VecDeque LinkedList BinaryHeap BTreeSet BTreeMap HashSet HashMap \
    Option Result Box Rc Arc Cow Cell RefCell Mutex RwLock Range RangeInclusive RangeFrom RangeTo Bound \
    Ordering Reverse Wrapping Saturating Duration SystemTime IpAddr Ipv4Addr Ipv6Addr SocketAddr \
    SocketAddrV4 SocketAddrV6 PathBuf OsString CString PhantomData";

/// The features of hypo that are named after a crate.
const INTEGRATIONS: &str = "bytes chrono http indexmap jiff ndarray num-bigint rust_decimal serde_json \
    smallvec time url uuid";

pub struct Values<'a> {
    pub api: &'a Api,
    /// The name and the text of each function that tests may call.
    pub helpers: Vec<(String, String)>,
    refusals: &'a Refusals,
    /// For each type, the name of its helper or the reason that it has none. The reason is also
    /// there while the helper is being written, so that a helper does not recurse.
    known: Vec<(Ty, Written)>,
    /// How many helpers are being written.
    depth: usize,
    /// Every function and method of the crate.
    functions: Rc<[Callable]>,
}

impl<'a> Values<'a> {
    pub fn new(api: &'a Api, refusals: &'a Refusals) -> Self {
        let helpers = vec![(results::CHECK_ITERATOR_NAME.into(), results::CHECK_ITERATOR.into())];
        let functions = api.paths.keys().flat_map(|&id| match signatures::instance(api, id) {
            Some(ty) => signatures::methods(api, &ty),
            None => signatures::function(api, id).into_iter().collect(),
        });
        Self { api, helpers, refusals, known: Vec::new(), depth: 0, functions: functions.collect() }
    }
}

impl Generator for Values<'_> {
    fn refusal(&self, subject: &str) -> Option<&Obstacle> {
        self.refusals.get(subject)
    }

    fn strategy(&mut self, ty: &Ty) -> Result<Option<String>, Obstacle> {
        let unknown = || {
            format!(
                "hypo cannot generate `{ty}`; write a strategy for it, and name that in #[given]"
            )
        };
        let parts = match ty {
            _ if !ty.is_nameable() => return Err(unknown()),
            Ty::Local { id, .. } if self.derives_hypo(*id) => return Ok(None),
            Ty::Local { .. } => return self.helper(ty).map(|name| Some(format!("{name}()"))),
            Ty::Const(_) => return Ok(None),
            _ if ty.is("usize") => return Ok(Some(format!("{SMALL}_usize"))),
            _ if ty.is("NonZeroUsize")
                || ty.is("NonZero") && ty.parts().iter().any(|one| one.is("usize")) =>
            {
                return Ok(Some(format!(
                    "st::of({SMALL}).filter_map(std::num::NonZeroUsize::new)"
                )));
            }
            _ if ty.is("SystemTime") => {
                let since = "std::time::UNIX_EPOCH + std::time::Duration::from_nanos(nanos)";
                return Ok(Some(format!("st::any::<u64>().map(|nanos| {since})")));
            }
            // Much code panics on a range that ends before it starts, as std does.
            _ if (ty.is("Range") || ty.is("RangeInclusive"))
                && ty.parts().iter().all(Ty::is_integer) =>
            {
                let end = &ty.parts().first().ok_or_else(unknown)?;
                let end = or_any(self.strategy(end)?, end);
                let dots = if ty.is("Range") { ".." } else { "..=" };
                return Ok(Some(format!(
                    "st::of(({end}, {end})).map(|(a, b)| a.min(b){dots}a.max(b))"
                )));
            }
            _ if ty.is("f32") || ty.is("f64") => {
                return Ok(Some(format!(
                    "st::floats::<{ty}>().allow_nan(false).allow_infinity(false)"
                )));
            }
            Ty::Borrowed { .. } | Ty::Slice(_) => return Err(unknown()),
            Ty::Foreign { path, .. } if !is_std(path, ty.name()) => {
                let feature = path.split("::").next().unwrap_or_default().replace("num_", "num-");
                if !INTEGRATIONS.split_whitespace().any(|known| known == feature) {
                    return Err(unknown());
                } else if !self.api.host.integrations.contains(&feature) {
                    return Err(format!(
                        "hypo cannot generate `{ty}`; turn on the feature `{feature}` of hypo-test"
                    ));
                }
                return Ok(None);
            }
            _ if matches!(ty.name(), "Box" | "Rc" | "Arc" | "Cow") => {
                ty.parts().iter().map(Ty::owned).collect()
            }
            _ => ty.parts().to_vec(),
        };
        let named = parts.iter().map(|part| self.strategy(part)).collect::<Result<Vec<_>, _>>()?;
        if named.iter().all(Option::is_none) && parts.len() <= MOST_PARTS {
            return Ok(None);
        }
        let strategies: Vec<String> =
            named.into_iter().zip(&parts).map(|(named, part)| or_any(named, part)).collect();
        let builder = match (ty, ty.name()) {
            (Ty::Tuple(_), _) if parts.len() <= MOST_PARTS => return Ok(Some(tuple(&strategies))),
            (Ty::Array(..), _) => "arrays",
            (_, "Box" | "Rc" | "Arc") => {
                return Ok(Some(format!("st::of({}).map(<{ty}>::from)", strategies[0])));
            }
            (_, "VecDeque" | "LinkedList" | "BinaryHeap") => {
                return Ok(Some(format!("st::vecs({}).map(<{ty}>::from_iter)", strategies[0])));
            }
            (_, "Vec") => "vecs",
            (_, "Option") => "options",
            (_, "Result") => "results",
            (_, "BTreeSet") => "btree_sets",
            (_, "HashSet") => "hash_sets",
            (_, "BTreeMap") => "btree_maps",
            (_, "HashMap") => "hash_maps",
            _ if parts.iter().all(|part| part.is("usize") || part.is("f32") || part.is("f64")) => {
                return Ok(None);
            }
            _ => return Err(unknown()),
        };
        Ok(Some(format!("st::{builder}({})", list(strategies))))
    }
}

impl Values<'_> {
    /// Whether it has hypo's `Arbitrary`, and not another crate's trait of that name.
    fn derives_hypo(&self, id: crate::tree::ItemId) -> bool {
        self.api.implements(id, "Arbitrary")
            && self.api.tree.source(id.module).text.contains(&format!("{}::", self.api.host.hypo))
    }

    fn helper(&mut self, ty: &Ty) -> Written {
        if let Some((_, known)) = self.known.iter().find(|(known, _)| known == ty) {
            return known.clone();
        }
        let at = self.known.len();
        self.known.push((ty.clone(), Err(format!("`{ty}` holds itself"))));
        let (api, functions) = (self.api, Rc::clone(&self.functions));
        self.depth += 1;
        let body = builders::strategy(api, self, ty, &functions);
        self.depth -= 1;
        let written = body.map(|body| {
            let mut name = format!("any_{}", snake(ty.name()));
            while self.helpers.iter().any(|(taken, _)| *taken == name) {
                name.push('_');
            }
            let text = format!("fn {name}() -> impl Strategy<Value = {ty}> {{{body}\n}}\n");
            self.helpers.push((name.clone(), labelled(&builders::subject(ty), &text)));
            name
        });
        match written {
            // This helper may have failed only because it needs the outer one, which is not
            // finished. So it is tried again later.
            Err(_) if self.depth > 0 => _ = self.known.remove(at),
            _ => self.known[at].1 = written.clone(),
        }
        written
    }
}

fn is_std(path: &str, name: &str) -> bool {
    let width = name.trim_start_matches("NonZero").strip_prefix(['i', 'u', 'f', 'I', 'U']);
    let is_number = width.is_some_and(|width| width == "size" || width.parse::<u8>().is_ok());
    (path == name || path.starts_with("std::"))
        && !path.contains("atomic")
        && (is_number || name == "NonZero" || STD.split_whitespace().any(|known| known == name))
}
