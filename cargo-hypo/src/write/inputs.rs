//! The generated parameters of one test, and the expressions that pass them on.

use super::types::{Ty, list, tuple};

/// Why a test cannot be written, and what would help.
pub type Obstacle = String;

/// The text of some tests.
pub type Written = Result<String, Obstacle>;

/// Writes strategies.
pub trait Generator {
    /// The strategy of `ty`, or `None` if its default one serves. Its `usize`s are small and its
    /// floats are finite, so that its values are cheap to build and equal to themselves.
    fn strategy(&mut self, ty: &Ty) -> Result<Option<String>, Obstacle>;

    /// Why an earlier draft showed that `subject` must be left out, if it did.
    fn refusal(&self, subject: &str) -> Option<&Obstacle>;
}

/// The range of a number that may be a size. It goes past the widths of all integers.
pub const SMALL: &str = "0..=300";

/// The widest tuple that is a strategy.
pub const MOST_PARTS: usize = 12;

/// A number with one of these names is usually a size, and a huge size only exhausts memory or
/// time.
const SIZES: &str = "additional bits cap capacity cols columns count depth digits exp exponent \
    height indent iterations len length limit places precision repeat rounds rows steps times width";

/// The names that the written tests use themselves.
const TAKEN: [&str; 8] =
    ["st", "result", "encoded", "decoded", "once", "twice", "expected", "self"];

#[derive(Default)]
pub struct Inputs {
    all: Vec<Input>,
    numbers: Numbers,
}

/// Which numbers get every value of their type.
#[derive(Clone, Copy, Default)]
enum Numbers {
    /// Floats are finite and `usize`s are small, as tests need that compare or build values.
    #[default]
    Tame,
    AnyFloats,
    Any,
}

struct Input {
    name: String,
    ty: Ty,
    strategy: Option<String>,
    is_mutated: bool,
}

impl Inputs {
    /// For a call that must not panic. One that may allocate gets only small `usize`s.
    pub fn extreme(may_allocate: bool) -> Self {
        let numbers = if may_allocate { Numbers::AnyFloats } else { Numbers::Any };
        Self { numbers, ..Self::default() }
    }

    /// Adds a parameter of exactly this type, and gives its name.
    pub fn exact(
        &mut self,
        values: &mut impl Generator,
        name: &str,
        ty: &Ty,
    ) -> Result<String, Obstacle> {
        let last_word = name.rsplit('_').next().unwrap_or(name);
        let is_size = SIZES.split_whitespace().any(|word| word == last_word);
        // `from_bits` and the like take a pattern of bits, in a type that is as wide as that.
        let is_wide = ty.is("u32") || ty.is("u64") && last_word != "bits";
        let is_float = ty.is("f32") || ty.is("f64");
        let is_number =
            is_float || ty.is("usize") && !is_size && !["n", "size"].contains(&last_word);
        let strategy = match self.numbers {
            _ if is_size && is_wide => Some(format!("{SMALL}_{ty}")),
            Numbers::Any if is_number => None,
            Numbers::AnyFloats if is_float => None,
            _ => values.strategy(ty)?,
        };
        Ok(self.with_strategy(name, ty, strategy))
    }

    /// Adds a parameter that has this strategy, or else the default one, and gives its name.
    pub fn with_strategy(&mut self, name: &str, ty: &Ty, strategy: Option<String>) -> String {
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
        name
    }

    /// Adds a parameter that owns what a function wants as `ty`, and gives its name.
    pub fn add(
        &mut self,
        values: &mut impl Generator,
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
        values: &mut impl Generator,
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
    pub fn mapped(&self, method: &str, expression: &str) -> String {
        let strategies: Vec<String> =
            self.all.iter().map(|input| or_any(input.strategy.clone(), &input.ty)).collect();
        let patterns: Vec<String> = self.all.iter().map(Input::pattern).collect();
        let (source, pattern) = match (&strategies[..], &patterns[..]) {
            ([], _) if method == "map" => return format!("st::from_fn(|_| {expression})"),
            ([], _) => ("st::just(())".to_owned(), "()".to_owned()),
            ([only], [pattern]) if only.starts_with(['0', '(']) && !only.contains(" | ") => {
                (format!("st::of({only})"), pattern.clone())
            }
            ([only], [pattern]) => (only.clone(), pattern.clone()),
            _ => (format!("st::of({})", nested(&strategies)), nested(&patterns)),
        };
        let function = match expression.strip_suffix(&format!("({pattern})")) {
            Some(path) if !path.contains(['.', '(']) => path.to_owned(),
            _ => format!("|{pattern}| {expression}"),
        };
        format!("{source}.{method}({function})")
    }
}

impl Input {
    fn pattern(&self) -> String {
        format!("{}{}", if self.is_mutated { "mut " } else { "" }, self.name)
    }
}

/// A tuple of `parts`, in which any that do not fit a strategy's tuple form an inner one.
fn nested(parts: &[String]) -> String {
    match parts.split_at_checked(MOST_PARTS - 1) {
        Some((first, rest @ [_, _, ..])) => tuple(&[first, &[nested(rest)]].concat()),
        _ => tuple(parts),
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

/// A named strategy, or else the default one of `ty`.
pub fn or_any(named: Option<String>, ty: &Ty) -> String {
    named.unwrap_or_else(|| format!("st::any::<{ty}>()"))
}
