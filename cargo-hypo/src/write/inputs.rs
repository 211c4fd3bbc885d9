//! The generated parameters of one test, and the expressions that pass them on.

use super::types::{Ty, list, tuple};
use super::values::{Obstacle, Values, fits_a_tuple, or_any};

/// A number of this name is mostly a size to allocate, and a huge one only exhausts the memory.
const SIZES: [&str; 12] = [
    "additional",
    "cap",
    "capacity",
    "count",
    "height",
    "len",
    "length",
    "n",
    "precision",
    "size",
    "times",
    "width",
];

/// The names that the written tests use themselves.
const TAKEN: [&str; 7] = ["st", "encoded", "decoded", "once", "twice", "expected", "self"];

#[derive(Default)]
pub struct Inputs {
    all: Vec<Input>,
    /// Whether the test compares values, so that a NaN would fail it for nothing.
    pub compares: bool,
}

struct Input {
    name: String,
    ty: Ty,
    strategy: Option<String>,
    is_mutated: bool,
}

impl Inputs {
    pub fn comparing() -> Self {
        Self { compares: true, ..Self::default() }
    }

    /// Adds a parameter of exactly this type, and gives its name.
    pub fn exact(
        &mut self,
        values: &mut Values<'_>,
        name: &str,
        ty: &Ty,
    ) -> Result<String, Obstacle> {
        let is_size =
            ty.is("usize") && name.rsplit('_').next().is_some_and(|word| SIZES.contains(&word));
        let strategy = if is_size {
            Some("0..=1000_usize".to_owned())
        } else if self.compares && (ty.is("f32") || ty.is("f64")) {
            Some(format!("st::floats::<{ty}>().allow_nan(false)"))
        } else {
            values.strategy(ty)?
        };
        let stem = if syn::parse_str::<syn::Ident>(name).is_ok() && name != "gen" {
            name
        } else {
            "value"
        };
        let is_free = |name: &String| {
            !TAKEN.contains(&name.as_str()) && self.all.iter().all(|input| input.name != *name)
        };
        let name = (1..)
            .map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}{n}") })
            .find(is_free);
        let name = name.expect("the numbers do not run out");
        self.all.push(Input { name: name.clone(), ty: ty.clone(), strategy, is_mutated: false });
        Ok(name)
    }

    /// Adds a parameter that owns what a function wants as `ty`, and gives its name.
    pub fn add(
        &mut self,
        values: &mut Values<'_>,
        name: &str,
        ty: &Ty,
    ) -> Result<String, Obstacle> {
        let name = self.exact(values, name, &ty.owned())?;
        let is_mutated = match ty.parts() {
            [inner] if ty.is("Option") => inner.is_mutable(),
            [inner] => ty.is_mutable() && !inner.is("Cursor"),
            _ => false,
        };
        self.all.last_mut().expect("it was just added").is_mutated = is_mutated;
        Ok(name)
    }

    /// Adds one for each of `parameters`, and gives the arguments of a single call.
    pub fn arguments(
        &mut self,
        values: &mut Values<'_>,
        parameters: &[(String, Ty)],
    ) -> Result<Vec<String>, Obstacle> {
        parameters.iter().map(|(name, ty)| Ok(pass(&self.add(values, name, ty)?, ty))).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// `#[attribute]`, with the strategies that are not the default ones.
    pub fn attribute(&self, attribute: &str) -> String {
        let named =
            list(self.all.iter().filter_map(|input| {
                Some(format!("{} = {}", input.name, input.strategy.as_ref()?))
            }));
        if named.is_empty() {
            format!("#[{attribute}]")
        } else {
            format!("#[{attribute}({named})]")
        }
    }

    pub fn declarations(&self) -> Vec<String> {
        self.all.iter().map(|input| format!("{}: {}", input.pattern(), input.ty)).collect()
    }

    /// A whole `#[given]` function.
    pub fn test(&self, name: &str, body: &str) -> String {
        format!(
            "{}\nfn {name}({}) {{\n{body}\n}}\n",
            self.attribute("given"),
            list(self.declarations())
        )
    }

    /// The strategy that gives `expression` of these inputs, through `map` or `filter_map`.
    pub fn mapped(&self, method: &str, expression: &str) -> Option<String> {
        let strategies: Vec<String> =
            self.all.iter().map(|input| or_any(input.strategy.clone(), &input.ty)).collect();
        let patterns: Vec<String> = self.all.iter().map(Input::pattern).collect();
        let (source, pattern) = match (&strategies[..], &patterns[..]) {
            ([], _) if method == "map" => return Some(format!("st::from_fn(|_| {expression})")),
            ([], _) => ("st::just(())".to_owned(), "()".to_owned()),
            ([only], [pattern]) if only.starts_with(['0', '(']) => {
                (format!("st::of({only})"), pattern.clone())
            }
            ([only], [pattern]) => (only.clone(), pattern.clone()),
            _ => (format!("st::of({})", tuple(&strategies)), tuple(&patterns)),
        };
        fits_a_tuple(strategies.len())
            .then(|| format!("{source}.{method}(|{pattern}| {expression})"))
    }
}

impl Input {
    fn pattern(&self) -> String {
        format!("{}{}", if self.is_mutated { "mut " } else { "" }, self.name)
    }
}

/// The argument for a parameter of type `ty`, from `owner`, a value of its owned type.
pub fn pass(owner: &str, ty: &Ty) -> String {
    match (ty, ty.parts()) {
        (Ty::Borrowed { mutable: true, .. }, [reader]) if reader.is("Cursor") => {
            format!("&mut {}", pass(owner, reader))
        }
        (Ty::Borrowed { mutable: true, .. }, _) => format!("&mut {owner}"),
        (Ty::Borrowed { .. }, _) => format!("&{owner}"),
        (_, [held @ Ty::Borrowed { inner, mutable }]) if ty.is("Option") => {
            let method = if held.owned() == **inner {
                ["as_ref", "as_mut"]
            } else {
                ["as_deref", "as_deref_mut"]
            };
            format!("{owner}.{}()", method[usize::from(*mutable)])
        }
        _ if ty.is("Cursor") => format!("std::io::Cursor::new({owner})"),
        _ if ty.is("Cow") => format!("{owner}.into()"),
        _ => owner.to_owned(),
    }
}
