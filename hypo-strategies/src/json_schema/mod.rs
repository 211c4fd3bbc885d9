//! JSON values that are valid under a JSON Schema.
//!
//! `compile` makes a logical formula of the schema, with a node for each keyword. A *goal* is a set
//! of nodes that one value must meet or break. `goals` turns a goal into a plan when it is first
//! needed, and `draw` follows the plans. What a plan cannot ensure, `validate` checks.

mod arrays;
mod blame;
mod compile;
mod discriminator;
mod document;
mod draw;
mod formats;
mod goals;
mod invert;
mod keywords;
mod logic;
mod numbers;
mod objects;
mod patterns;
mod soundness;
mod strings;
mod validate;
mod verbatim;

use std::cell::{OnceCell, RefCell, RefMut};
use std::fmt::{self, Debug};
use std::panic::Location;
use std::rc::Rc;

use hypo_core::draw::{self as draws, Site, invalid, warn_once};
use hypo_core::strategy::{Choices, Inverted};
use hypo_core::{Data, Strategy, impl_or};
use serde_json::Value;

use self::document::Document;
use self::goals::Planner;
use self::logic::meet;

/// What the choices of a value mean. Stored buffers hold these numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Version {
    /// Only buffers of hypo 0.1 have it. It ignores discriminators and most widths, and meets a
    /// second pattern by trying. Any of those changes which parts come up, and so their positions.
    First = 0,
    /// The version of every value that is generated today.
    #[default]
    Second = 1,
    /// For a user's document that `Second` cannot give. Each value may be held verbatim.
    Given = 2,
}

const OUTDATED: &str = "an example that hypo 0.1 stored has a value that `st::from_json_schema` no \
    longer generates, such as a number past its `format` or a tag that names no branch. If it fails \
    only for that reason, delete its pin or run `cargo hypo db rm`";

/// A planner, or the cause and remedy of a refusal.
type Planned = Result<RefCell<Planner>, String>;

/// The strategy of [`from_json_schema`]. Cloning is cheap.
#[derive(Clone)]
#[must_use]
pub struct FromJsonSchema {
    document: Rc<Document>,
    /// The reference to the part that is wanted.
    part: Option<String>,
    /// One for each version, made at its first draw, since `at` may follow.
    planners: Rc<[OnceCell<Planned>; 3]>,
    site: Site,
}

/// JSON values that are valid under `schema`, often at its bounds.
///
/// It takes drafts 4 to 2020-12, and the schemas of OpenAPI 3.0 and 3.1. A `$ref` must point into
/// `schema` itself: nothing is fetched. A schema for which it finds no value is an error that gives
/// the path of the keyword at fault. An optional part that it cannot give is named in a warning.
///
/// ```
/// use hypo::prelude::*;
/// use serde_json::json;
///
/// let pets = st::from_json_schema(&json!({
///     "type": "object",
///     "properties": {
///         "age": { "type": "integer", "minimum": 0, "maximum": 30 },
///         "name": { "type": "string", "pattern": "^[A-Z][a-z]+$" },
///     },
///     "required": ["name"],
/// }));
/// let old = hypo::find(&Settings::default().seed(1), pets, |pet| pet["age"].as_u64() > Some(20));
/// assert_eq!(old, Some(json!({ "age": 21, "name": "Aa" })));
/// ```
#[track_caller]
pub fn from_json_schema(schema: &Value) -> FromJsonSchema {
    let site = Location::caller();
    let document = Document::new(schema).unwrap_or_else(|cause| refuse(site, &cause));
    FromJsonSchema { document: Rc::new(document), part: None, planners: Rc::default(), site }
}

fn refuse(site: Site, cause_and_remedy: &str) -> ! {
    invalid(site, format_args!("`st::from_json_schema` cannot use the schema: {cause_and_remedy}"))
}

impl FromJsonSchema {
    /// Values of one part of the document, such as `"#/components/schemas/Pet"` of an OpenAPI file.
    #[track_caller]
    pub fn at(self, reference: impl AsRef<str>) -> Self {
        let (reference, site) = (reference.as_ref(), Location::caller());
        let part = format!("{}{reference}", if reference.starts_with('/') { "#" } else { "" });
        if let Err(cause) = self.document.part(Some(&part)) {
            refuse(site, &cause);
        }
        Self { part: Some(part), planners: Rc::default(), site, ..self }
    }

    fn try_planner(&self, version: Version) -> Result<RefMut<'_, Planner>, &String> {
        let planned = self.planners[version as usize].get_or_init(|| {
            let schema = compile::compile(&self.document, self.part.as_deref(), version)?;
            Planner::new(schema, self.site).map(RefCell::new)
        });
        planned.as_ref().map(RefCell::borrow_mut)
    }

    fn planner(&self, version: Version) -> RefMut<'_, Planner> {
        self.try_planner(version).unwrap_or_else(|cause| refuse(self.site, cause))
    }
}

impl Strategy for FromJsonSchema {
    type Value = Value;

    hypo_core::built_in!();

    fn generate(&self, data: &mut Data) -> Value {
        let mut usual = self.planner(Version::Second);
        let value = draws::versioned(data, Version::Second as u8, |data, version| {
            if version == Version::Given as u8 {
                self.planner(Version::Given).generate(data)
            } else if version == Version::First as u8
                && let Ok(mut first) = self.try_planner(Version::First)
            {
                let value = first.generate(data);
                if !usual.schema.meets(meet(usual.schema.root), &value) {
                    warn_once(self.site, format_args!("{OUTDATED}"));
                }
                value
            } else {
                usual.generate(data)
            }
        });
        for cause in usual.left_out.drain(..) {
            let message = "`st::from_json_schema` leaves out a part of the schema";
            warn_once(self.site, format_args!("{message}: {cause}"));
        }
        value
    }

    fn __invert(&self, value: &Value, out: &mut Choices) -> Inverted {
        out.at(self.site, |out| {
            out.first_of(2, |way, out| {
                let version = [Version::Second, Version::Given][way];
                let mut planner = self.planner(version);
                out.require(planner.schema.meets(meet(planner.schema.root), value))?;
                out.version(version as u8)?;
                planner.invert(value, out)
            })
            .map_err(|error| match &self.planner(Version::Given).schema {
                schema if schema.meets(meet(schema.root), value) => error,
                schema => out.refused(&schema.blame(value)),
            })
        })
    }
}

impl Debug for FromJsonSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromJsonSchema").field("at", &self.part).finish_non_exhaustive()
    }
}

impl_or!([] FromJsonSchema);
