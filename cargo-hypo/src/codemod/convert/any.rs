//! From a type to a strategy for the values that the old library gave for it. A suite that passed
//! must not meet NaN, a reversed range or a longer list merely because it was converted.

use syn::{Item, Type};

use super::rewriter::Rewriter;
use super::settings::USUAL_SIZE;
use super::syntax::braced;
use crate::codemod::library::Library;
use crate::tree::{self, Meaning, Namespace};

const INTEGERS: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// A longer collection takes too many choices, so it is left to the bridge.
const LARGEST_NATIVE_SIZE: usize = 10_000;

pub fn is_integer(name: &str) -> bool {
    INTEGERS.split(' ').any(|integer| integer == name)
}

/// Whether the strategy is the default one of a `String` or a `Vec`, but for its size.
fn only_limits_size(strategy: &str) -> bool {
    let starts = ["hypo::st::text()", "hypo::st::binary()", "hypo::st::vecs(hypo::st::any::<"];
    starts.iter().any(|start| strategy.starts_with(start))
        && strategy.ends_with(&format!(".size(0..{USUAL_SIZE})"))
}

/// How hypo gives the values of a type.
enum Form {
    /// Its default strategy has the same values.
    Default,
    Native(String),
    /// Only the old library knows them.
    Foreign,
}

impl Rewriter<'_> {
    pub fn any(&mut self, ty: &Type, library: Library) -> String {
        self.narrowed(ty, library).unwrap_or_else(|| format!("hypo::st::any::<{}>()", self.ty(ty)))
    }

    /// The strategy for the old library's values of `ty`, or `None` if hypo's default one has the
    /// same values.
    pub fn narrowed(&mut self, ty: &Type, library: Library) -> Option<String> {
        let before = self.findings.clone();
        let is_plain = matches!(self.original(ty), "bool" | "char" | "()")
            || (is_integer(self.original(ty)) && !self.has_small_numbers(library));
        match self.form(ty, library) {
            Form::Foreign => {}
            _ if self.style.bridges_all && !is_plain => {}
            Form::Default => return None,
            Form::Native(strategy) => return Some(strategy),
        }
        if self.can_bridge(library) {
            self.findings = before;
        } else {
            self.changes(format!("`{}` has hypo's values, which may differ", self.original(ty)));
        }
        self.bridged_type(self.original(ty), library)
    }

    /// The strategy for a type that only the compiler knows.
    pub fn inferred(&mut self, library: Library) -> String {
        // quickcheck 1 gives every value of a type. Only the sizes differ.
        let is_near = library == Library::Quickcheck && !self.has_small_numbers(library);
        let bridged =
            if is_near && self.size.is_none() { None } else { self.bridged_type("_", library) };
        bridged.unwrap_or_else(|| {
            self.changes("a value whose type is inferred has hypo's default sizes and range");
            "hypo::st::any()".to_owned()
        })
    }

    fn has_small_numbers(&self, library: Library) -> bool {
        library == Library::Quickcheck && self.style.versions.small_numbers
    }

    fn form(&mut self, ty: &Type, library: Library) -> Form {
        let path = match ty {
            Type::Paren(inner) => return self.form(&inner.elem, library),
            Type::Infer(_) => return Form::Native(self.inferred(library)),
            Type::Tuple(tuple) => {
                let comma = if tuple.elems.len() == 1 { "," } else { "" };
                let parts: Vec<_> = tuple.elems.iter().collect();
                return self.around(&parts, library, |inner| format!("({inner}{comma})"));
            }
            Type::Array(array) => {
                let count = braced(self.original(&array.len));
                let arrays = |inner: &str| format!("hypo::st::arrays::<_, {count}>({inner})");
                return self.around(&[&array.elem], library, arrays);
            }
            Type::Path(path) if path.qself.is_none() && !self.original(ty).starts_with('$') => {
                &path.path
            }
            _ => return Form::Foreign,
        };
        let (name, parts) = (tree::last(path), tree::type_arguments(path));
        let is_single = path.segments.len() == 1;
        if is_single && (name == "Self" || self.type_parameters.contains(&name)) {
            return Form::Default;
        }
        match self.meaning(&tree::segments(path), Namespace::Type) {
            Some(Meaning::Item(id, _)) => match self.tree.item(id) {
                Item::Type(alias) if alias.generics.params.is_empty() => self
                    .in_module(id.module, |this| this.form(&alias.ty, library))
                    .unwrap_or(Form::Foreign),
                Item::Struct(item) => self.own_type(item.ident.to_string(), &parts, library),
                Item::Enum(item) => self.own_type(item.ident.to_string(), &parts, library),
                _ => Form::Foreign,
            },
            _ if is_single && self.local_types.contains(&name) => {
                self.own_type(name, &parts, library)
            }
            Some(Meaning::Foreign(full))
                if full.len() == 1 || matches!(&*full[0], "std" | "core" | "alloc") =>
            {
                match self.std_type(&full[full.len() - 1], ty, &parts, library) {
                    // A macro may have declared it.
                    None if full.len() == 1 => self.own_type(name, &parts, library),
                    form => form.unwrap_or(Form::Foreign),
                }
            }
            _ => Form::Foreign,
        }
    }

    /// The form of one of the package's own types. Its converted `Arbitrary` uses the default
    /// strategy of each type argument and the usual size, so it serves only where those are right.
    /// If that `Arbitrary` is not converted, `plan` lists the type in `Style::staying`.
    fn own_type(&mut self, name: String, parts: &[&Type], library: Library) -> Form {
        let is_local = self.local_types.contains(&name);
        let stays =
            self.style.staying.contains(&(name.clone(), true)) || (is_local && self.in_definition);
        if !is_local {
            self.findings.generated.insert(name);
        }
        let mut is_longer = false;
        let differs = parts.iter().any(|part| match self.form(part, library) {
            Form::Default => false,
            // Only the size differs. That is not worth a bridge, which would need both libraries'
            // `Arbitrary` for the type and for all its parts.
            Form::Native(strategy)
                if library == Library::Quickcheck && only_limits_size(&strategy) =>
            {
                is_longer = true;
                false
            }
            _ => true,
        });
        if stays || differs || self.size.is_some() {
            return Form::Foreign;
        }
        if is_longer {
            self.changes("the strings or vectors in a generic type have hypo's default sizes");
        }
        Form::Default
    }

    /// `None` if the name is not one of std's.
    fn std_type(
        &mut self,
        name: &str,
        ty: &Type,
        parts: &[&Type],
        library: Library,
    ) -> Option<Form> {
        let (is_proptest, is_small) =
            (library == Library::Proptest, self.has_small_numbers(library));
        let size = self.size.clone().unwrap_or(USUAL_SIZE.to_owned());
        let is_native_size =
            size.replace('_', "").parse().is_ok_and(|n: usize| n <= LARGEST_NATIVE_SIZE);
        let native = |strategy: String| Some(Form::Native(format!("hypo::st::{strategy}")));
        let is_float = name == "f32" || name == "f64";
        let (collection, is_direct) = match (name, parts) {
            _ if is_small && (is_float || is_integer(name)) => {
                let (dot, is_signed) = (if is_float { ".0" } else { "" }, !name.starts_with('u'));
                let start = if is_signed { format!("-{size}{dot}") } else { "0".to_owned() };
                let range = native(format!("of({start}..{size}{dot}{name})"));
                return if self.size.is_some() { Some(Form::Foreign) } else { range };
            }
            _ if is_float && is_proptest => {
                return native(format!(
                    "floats::<{name}>().allow_nan(false).allow_infinity(false)"
                ));
            }
            _ if is_float || is_integer(name) || (name.starts_with("NonZero") && !is_small) => {
                return Some(Form::Default);
            }
            ("bool" | "char" | "PhantomData" | "IpAddr" | "Ipv4Addr" | "Ipv6Addr", _) => {
                return Some(Form::Default);
            }
            ("String", []) if is_proptest => {
                return native(r#"from_regex(r"\PC{0,32}")"#.to_owned());
            }
            ("Option", [_]) => {
                return Some(
                    self.around(parts, library, |some| format!("hypo::st::options({some})")),
                );
            }
            ("Result", [_, _]) => {
                return Some(
                    self.around(parts, library, |both| format!("hypo::st::results({both})")),
                );
            }
            ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Wrapping" | "Reverse", [inner]) => {
                if matches!(inner, Type::Slice(_)) || self.original(*inner) == "str" {
                    return Some(Form::Foreign);
                }
                let outer = self.original(ty).split('<').next()?.trim_end_matches("::");
                let new = if matches!(name, "Wrapping" | "Reverse") { "" } else { "::new" };
                let form =
                    self.around(parts, library, |inner| format!("{inner}.map({outer}{new})"));
                self.findings.calls_methods |= matches!(form, Form::Native(_));
                return Some(form);
            }
            ("Range" | "RangeInclusive", [end]) => return Some(self.ranges(name, end, library)),
            ("Bound" | "RangeFrom" | "RangeTo" | "RangeToInclusive", [end]) => {
                let is_same = matches!(self.form(end, library), Form::Default);
                return Some(if is_same { Form::Default } else { Form::Foreign });
            }
            ("String", []) => ("text", true),
            ("Vec", [_]) => ("vecs", true),
            ("VecDeque" | "LinkedList" | "BinaryHeap", [_]) => ("vecs", false),
            ("HashSet", [_]) => ("hash_sets", true),
            ("BTreeSet", [_]) => ("btree_sets", true),
            ("HashMap", [_, _]) => ("hash_maps", true),
            ("BTreeMap", [_, _]) => ("btree_maps", true),
            _ => return None,
        };
        if !is_native_size && self.can_bridge(library) {
            return Some(Form::Foreign);
        }
        let inner: Vec<_> = parts.iter().map(|part| self.any(part, library)).collect();
        let mut strategy = match (collection, &*inner.join(", ")) {
            ("vecs", "hypo::st::any::<u8>()") => format!("binary().size(0..{size})"),
            (_, inner) => format!("{collection}({inner}).size(0..{size})"),
        };
        if !is_direct {
            self.findings.calls_methods = true;
            strategy += &format!(".map(|items| items.into_iter().collect::<{}>())", self.ty(ty));
        }
        native(strategy)
    }

    /// proptest puts the ends of a range in order.
    fn ranges(&mut self, name: &str, end: &Type, library: Library) -> Form {
        let dots = if name == "Range" { ".." } else { "..=" };
        let range = match library {
            Library::Proptest => format!("if b < a {{ b{dots}a }} else {{ a{dots}b }}"),
            Library::Quickcheck if self.narrowed(end, library).is_none() => return Form::Default,
            Library::Quickcheck => format!("a{dots}b"),
        };
        let end = self.any(end, library);
        self.findings.calls_methods = true;
        Form::Native(format!("({end}, {end}).map(|(a, b)| {range})"))
    }

    /// The form of a type that has the same values in both libraries if its parts have.
    fn around(
        &mut self,
        parts: &[&Type],
        library: Library,
        whole: impl Fn(&str) -> String,
    ) -> Form {
        let narrowed: Vec<_> = parts.iter().map(|part| self.narrowed(part, library)).collect();
        if narrowed.iter().all(Option::is_none) {
            return Form::Default;
        }
        let inner = parts.iter().zip(narrowed).map(|(part, narrowed)| {
            narrowed.unwrap_or_else(|| format!("hypo::st::any::<{}>()", self.ty(part)))
        });
        Form::Native(whole(&inner.collect::<Vec<_>>().join(", ")))
    }
}
