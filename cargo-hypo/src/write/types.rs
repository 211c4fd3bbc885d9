//! Types, with their aliases and generic parameters resolved, as a test would write them.

use std::fmt;

use super::api::Api;
use crate::tree::ItemId;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A primitive, or a type of a crate that was not read, such as std.
    Foreign {
        path: String,
        arguments: Vec<Ty>,
    },
    Local {
        id: ItemId,
        path: String,
        lifetimes: usize,
        arguments: Vec<Ty>,
        /// How many of the last arguments are defaults. A test may have no name for those.
        defaulted: usize,
    },
    Borrowed {
        mutable: bool,
        inner: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, String),
    Tuple(Vec<Ty>),
    /// The value of a const parameter.
    Const(String),
    /// What no test could name or make, as the source has it.
    Opaque(String),
}

/// How a result says that there is no value.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallible {
    Result,
    Option,
}

impl Ty {
    pub fn named(path: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Foreign { path: path.to_owned(), arguments: arguments.into_iter().collect() }
    }

    pub fn plain(path: &str) -> Self {
        Self::named(path, [])
    }

    pub fn bytes() -> Self {
        Self::named("Vec", [Self::plain("u8")])
    }

    pub fn borrowed(self, mutable: bool) -> Self {
        Self::Borrowed { mutable, inner: Box::new(self) }
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        match self {
            Self::Foreign { path, .. } | Self::Local { path, .. } => {
                path.rsplit("::").next().unwrap_or(path)
            }
            _ => "",
        }
    }

    /// The types that it holds.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Foreign { arguments, .. }
            | Self::Local { arguments, .. }
            | Self::Tuple(arguments) => arguments,
            Self::Borrowed { inner, .. } | Self::Slice(inner) | Self::Array(inner, _) => {
                std::slice::from_ref(inner)
            }
            Self::Const(_) | Self::Opaque(_) => &[],
        }
    }

    fn written(&self) -> &[Self] {
        let defaulted = if let Self::Local { defaulted, .. } = self { *defaulted } else { 0 };
        &self.parts()[..self.parts().len() - defaulted]
    }

    pub fn is_nameable(&self) -> bool {
        !matches!(self, Self::Opaque(_)) && self.written().iter().all(Self::is_nameable)
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Foreign { .. }) && self.name() == name
    }

    /// Whether it is a result that is known only to have the trait `name`.
    pub fn is_impl(&self, name: &str) -> bool {
        matches!(self, Self::Opaque(text) if text.split([' ', '+']).skip(1).any(|one| one == name))
    }

    pub fn is_integer(&self) -> bool {
        let width = self.name().strip_prefix(['i', 'u']);
        width.is_some_and(|width| width == "size" || width.parse::<u8>().is_ok())
    }

    pub fn is_unit(&self) -> bool {
        *self == Self::Tuple(Vec::new())
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self, Self::Borrowed { .. })
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self, Self::Borrowed { mutable: true, .. })
    }

    /// Whether a value of it may borrow something.
    pub fn borrows(&self) -> bool {
        matches!(self, Self::Borrowed { .. } | Self::Local { lifetimes: 1.., .. })
            || self.parts().iter().any(Self::borrows)
    }

    /// The type that owns what this one borrows.
    pub fn owned(&self) -> Self {
        match self {
            Self::Borrowed { inner, .. } => inner.owned(),
            Self::Slice(element) => Self::named("Vec", [(**element).clone()]),
            Self::Foreign { arguments, .. } => match (self.name(), &arguments[..]) {
                ("str", _) => Self::plain("String"),
                ("Path", _) => Self::plain("std::path::PathBuf"),
                ("OsStr", _) => Self::plain("std::ffi::OsString"),
                ("CStr", _) => Self::plain("std::ffi::CString"),
                ("Cow" | "Cursor", [inner]) => inner.owned(),
                ("Option", [inner @ Self::Borrowed { .. }]) => {
                    Self::named("Option", [inner.owned()])
                }
                _ => self.clone(),
            },
            _ => self.clone(),
        }
    }

    /// The value inside a `Result` or an `Option`, or else the type itself.
    pub fn success(&self) -> (&Self, Option<Fallible>) {
        match self.parts().first() {
            Some(value) if self.is("Result") => (value, Some(Fallible::Result)),
            Some(value) if self.is("Option") => (value, Some(Fallible::Option)),
            _ => (self, None),
        }
    }

    pub fn is_copy(&self, api: &Api) -> bool {
        let own = match self {
            Self::Local { id, .. } => api.implements(*id, "Copy"),
            Self::Foreign { .. } => {
                self.name().starts_with(char::is_lowercase)
                    || self.is("Option")
                    || self.is("Duration")
            }
            Self::Borrowed { mutable, .. } => return !mutable,
            _ => true,
        };
        own && self.parts().iter().all(|part| part.is_copy(api))
    }

    /// The path before `::new`. Lifetimes are left to be inferred.
    pub fn in_expression(&self) -> String {
        match self {
            Self::Local { path, arguments, .. } if arguments.is_empty() => path.clone(),
            Self::Local { path, arguments, defaulted: 0, .. } => {
                format!("{path}::<{}>", list(arguments))
            }
            _ => format!("<{self}>"),
        }
    }
}

pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A tuple type, pattern or expression.
pub fn tuple<T: ToString>(items: &[T]) -> String {
    format!("({}{})", list(items.iter().map(T::to_string)), if items.len() == 1 { "," } else { "" })
}

/// `snake_case` of a type's name.
pub fn snake(name: &str) -> String {
    heck::AsSnakeCase(name).to_string()
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, lifetimes) = match self {
            Self::Foreign { path, .. } => (path, usize::from(self.is("Cow"))),
            Self::Local { path, lifetimes, .. } => (path, *lifetimes),
            Self::Borrowed { mutable, inner } => {
                return write!(f, "&{}{inner}", if *mutable { "mut " } else { "" });
            }
            Self::Slice(element) => return write!(f, "[{element}]"),
            Self::Array(element, len) => return write!(f, "[{element}; {len}]"),
            Self::Tuple(parts) => return f.write_str(&tuple(parts)),
            Self::Const(text) | Self::Opaque(text) => return f.write_str(text),
        };
        let lifetimes = std::iter::repeat_n("'static".to_owned(), lifetimes);
        let arguments = list(lifetimes.chain(self.written().iter().map(Self::to_string)));
        if arguments.is_empty() { f.write_str(path) } else { write!(f, "{path}<{arguments}>") }
    }
}
