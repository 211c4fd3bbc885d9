//! Strategies for the types that a test needs, with a helper function for each of the crate's own.

use syn::{Fields, Item};

use super::api::{Api, is_hidden, is_public};
use super::generics::Scope;
use super::inputs::Inputs;
use super::signatures;
use super::types::{Fallible, Ty, list, snake, tuple};

/// The types of std that are `Arbitrary` when their arguments are, beside numbers.
const STD: &str = "bool char String Vec VecDeque LinkedList BinaryHeap BTreeSet BTreeMap HashSet HashMap \
    Option Result Box Rc Arc Cow Cell RefCell Mutex RwLock Range RangeInclusive RangeFrom RangeTo Bound \
    Ordering Reverse Wrapping Saturating Duration SystemTime IpAddr Ipv4Addr Ipv6Addr SocketAddr \
    SocketAddrV4 SocketAddrV6 PathBuf OsString CString PhantomData";

/// The features of hypo that are named after a crate.
const INTEGRATIONS: &str =
    "bytes chrono indexmap jiff ndarray num-bigint rust_decimal serde_json url uuid";

/// More constructors than this tell a reader nothing new.
const MOST_CONSTRUCTORS: usize = 4;

/// The widest tuple that is a strategy.
const MOST_PARTS: usize = 12;

/// Why a test cannot be written, and what would help.
pub type Obstacle = String;

/// A function in the file that gives the strategy of a type.
pub struct Helper {
    pub name: String,
    pub ty: Ty,
    pub text: String,
}

pub struct Values<'a> {
    pub api: &'a Api,
    pub helpers: Vec<Helper>,
    /// The types whose helpers are being written. A helper does not recurse.
    open: Vec<Ty>,
    hopeless: Vec<Ty>,
}

impl<'a> Values<'a> {
    pub fn new(api: &'a Api) -> Self {
        Self { api, helpers: Vec::new(), open: Vec::new(), hopeless: Vec::new() }
    }

    /// The strategy of `ty`, or `None` if its default one serves.
    pub fn strategy(&mut self, ty: &Ty) -> Result<Option<String>, Obstacle> {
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
            Ty::Borrowed { .. } | Ty::Slice(_) => return Err(unknown()),
            Ty::Foreign { path, .. } if !is_std(path, ty.name()) => {
                let feature = path.split("::").next().unwrap_or_default().replace("num_", "num-");
                if !INTEGRATIONS.split(' ').any(|known| known == feature) {
                    return Err(unknown());
                } else if !self.api.integrations.contains(&feature) {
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
            (_, "Vec") => "vecs",
            (_, "Option") => "options",
            (_, "Result") => "results",
            (_, "BTreeSet") => "btree_sets",
            (_, "HashSet") => "hash_sets",
            (_, "BTreeMap") => "btree_maps",
            (_, "HashMap") => "hash_maps",
            _ => return Err(unknown()),
        };
        Ok(Some(format!("st::{builder}({})", list(strategies))))
    }

    /// Other crates have a trait of that name too.
    fn derives_hypo(&self, id: crate::tree::ItemId) -> bool {
        self.api.implements(id, "Arbitrary")
            && self.api.tree.source(id.module).text.contains("hypo::")
    }

    fn helper(&mut self, ty: &Ty) -> Result<String, Obstacle> {
        if let Some(helper) = self.helpers.iter().find(|helper| helper.ty == *ty) {
            return Ok(helper.name.clone());
        }
        let obstacle = format!(
            "hypo cannot generate `{ty}`; give it a public constructor, #[derive(hypo::Arbitrary)] \
             or a strategy of your own"
        );
        if self.open.contains(ty) || self.hopeless.contains(ty) {
            return Err(obstacle);
        }
        self.open.push(ty.clone());
        let (mut ways, mut note) = (self.literals(ty), "");
        if ways.is_empty() {
            ways = self.constructors(ty, false);
        }
        let is_constant = |way: &String| way.starts_with("st::from_fn(|_|");
        if ways.iter().all(is_constant) && ways.len() < 2 {
            let fallible = self.constructors(ty, true);
            if !fallible.is_empty() {
                note = "// If few random inputs are accepted, the health check says so: then narrow them.\n";
            }
            ways.extend(fallible);
        }
        self.open.pop();
        let body = match &ways[..] {
            [] => {
                // Inside another helper, it may have failed only for want of that one.
                self.hopeless.extend(self.open.is_empty().then(|| ty.clone()));
                return Err(obstacle);
            }
            [only] => only.clone(),
            _ => format!("st::one_of![{}]", list(ways)),
        };
        let mut name = format!("any_{}", snake(ty.name()));
        while self.helpers.iter().any(|helper| helper.name == name) {
            name.push('_');
        }
        let text = format!("{note}fn {name}() -> impl Strategy<Value = {ty}> {{\n{body}\n}}\n");
        self.helpers.push(Helper { name: name.clone(), ty: ty.clone(), text });
        Ok(name)
    }

    /// A strategy for each variant, or for the struct, whose fields are all public.
    fn literals(&mut self, ty: &Ty) -> Vec<String> {
        let Ty::Local { id, path, arguments, .. } = ty else { return Vec::new() };
        let is_open = |attributes: &[syn::Attribute]| {
            !is_hidden(attributes)
                && attributes.iter().all(|a| !a.path().is_ident("non_exhaustive"))
        };
        let shapes: Vec<(String, &Fields)> = match self.api.tree.item(*id) {
            Item::Struct(record)
                if is_open(&record.attrs)
                    && record.fields.iter().all(|field| is_public(&field.vis)) =>
            {
                vec![(path.clone(), &record.fields)]
            }
            Item::Enum(choice) => {
                (choice.variants.iter().filter(|variant| is_open(&variant.attrs)))
                    .map(|variant| (format!("{path}::{}", variant.ident), &variant.fields))
                    .collect()
            }
            _ => Vec::new(),
        };
        let mut scope = Scope::inside(self.api, *id, arguments);
        scope.names.insert("Self".to_owned(), ty.clone());
        let mut literal = |(path, fields): (String, &Fields)| {
            let (mut inputs, mut values) = (Inputs::default(), Vec::new());
            for field in fields {
                let (name, ty) =
                    (field.ident.as_ref().map(ToString::to_string), scope.read(&field.ty));
                let value = inputs
                    .exact(self, name.as_deref().unwrap_or("value").trim_start_matches("r#"), &ty)
                    .ok()?;
                values.push(
                    name.filter(|name| *name != value)
                        .map_or(value.clone(), |name| format!("{name}: {value}")),
                );
            }
            Some(inputs.mapped(
                "map",
                &match fields {
                    Fields::Named(_) => format!("{path} {{ {} }}", list(values)),
                    Fields::Unnamed(_) => format!("{path}({})", list(values)),
                    Fields::Unit => path,
                },
            ))
        };
        shapes.into_iter().filter_map(&mut literal).flatten().collect()
    }

    /// A strategy for each constructor that can refuse its arguments, or for each that cannot.
    fn constructors(&mut self, ty: &Ty, fallible: bool) -> Vec<String> {
        let mut all = signatures::methods(self.api, ty);
        all.retain(|method| {
            method.is_constructor() && method.output.success().1.is_some() == fallible
        });
        // What a value borrows from its arguments would not outlive the strategy.
        all.retain(|method| !ty.borrows() || method.parameters.iter().all(|(_, ty)| !ty.borrows()));
        all.sort_by_key(|method| method.parameters.is_empty());
        let strategy = |method: signatures::Callable| {
            let mut inputs = Inputs::default();
            let call = method.call(&inputs.arguments(self, &method.parameters).ok()?);
            match method.output.success().1 {
                None => inputs.mapped("map", &call),
                Some(Fallible::Option) => inputs.mapped("filter_map", &call),
                Some(Fallible::Result) => inputs.mapped("filter_map", &format!("{call}.ok()")),
            }
        };
        all.into_iter().filter_map(strategy).take(MOST_CONSTRUCTORS).collect()
    }
}

fn is_std(path: &str, name: &str) -> bool {
    let width = name.trim_start_matches("NonZero").strip_prefix(['i', 'u', 'f', 'I', 'U']);
    let is_number = width.is_some_and(|width| width == "size" || width.parse::<u8>().is_ok());
    (path == name || path.starts_with("std::"))
        && !path.contains("atomic")
        && (is_number || name == "NonZero" || STD.split_whitespace().any(|known| known == name))
}

/// A named strategy, or else the default one of `ty`.
pub fn or_any(named: Option<String>, ty: &Ty) -> String {
    named.unwrap_or_else(|| format!("st::any::<{ty}>()"))
}

/// Whether a strategy can take this many values at once.
pub fn fits_a_tuple(count: usize) -> bool {
    count <= MOST_PARTS
}
