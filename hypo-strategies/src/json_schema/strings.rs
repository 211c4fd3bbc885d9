//! The plan for a string.

use std::rc::Rc;
use std::sync::Arc;

use hypo_core::draw::Size;

use super::Version;
use super::goals::{Form, Plan, Planner};
use super::logic::{Demand, Rule};
use crate::grammar::product::Product;

impl Planner {
    pub(super) fn string(&mut self, demands: &[Demand]) -> Option<Plan> {
        let size = self.size(demands)?;
        self.matching(demands, size).or_else(|| self.give_up("string", demands))
    }

    fn matching(&mut self, demands: &[Demand], size: Size) -> Option<Plan> {
        let schema = Rc::clone(&self.schema);
        let patterns = demands.iter().filter_map(|demand| match &schema.rules[demand.id] {
            Rule::Pattern { exact, wide, .. } if demand.met => Some((*demand, exact, wide)),
            _ => None,
        });
        let patterns = Vec::from_iter(patterns);
        let checks = |is_ensured: &dyn Fn(&Demand) -> bool| {
            let is_left =
                |d: &&Demand| !matches!(schema.rules[d.id], Rule::Types(_)) && !is_ensured(d);
            demands.iter().filter(is_left).copied().collect()
        };
        let is_count = |demand: &Demand| matches!(schema.rules[demand.id], Rule::Count { .. });
        let Some(&(first, grammar, _)) = patterns.first() else {
            let form = Form::Text { grammar: None, size };
            return self.if_found(Plan { form, checks: checks(&is_count) });
        };
        let form = Form::Text { grammar: Some(Arc::clone(grammar)), size };
        let by_trying = Plan { form, checks: checks(&|demand| *demand == first) };
        if schema.version == Version::First {
            return self.if_found(by_trying);
        }
        let exact = Vec::from_iter(patterns.iter().map(|(_, exact, _)| &***exact));
        let wide = patterns.iter().map(|(_, exact, wide)| &**wide.as_ref().unwrap_or(exact));
        let is_plain = patterns.len() == 1 && !grammar.has_boundaries();
        if is_plain && size.min <= grammar.length().min && size.max >= grammar.length().min {
            return self.if_found(by_trying);
        }
        for grammars in [exact, wide.collect()] {
            match Product::new(&grammars, size) {
                Ok(None) => {}
                Ok(Some(product)) => {
                    let is_ensured = |d: &Demand| is_count(d) || patterns.iter().any(|p| p.0 == *d);
                    let checks = checks(&is_ensured);
                    return self.if_found(Plan { form: Form::Product(product), checks });
                }
                Err(_) => return self.if_found(by_trying),
            }
        }
        None
    }
}
