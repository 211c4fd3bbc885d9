//! The code that shows and makes the calls of a machine's methods.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::bundles::Produce;
use super::method::Method;
use super::parse::Machine;
use super::{Kind, show};
use crate::conditions::if_compiled;
use crate::names::{local, private, private_at};
use crate::parameters::expand::{judge, pass};
use crate::types;

/// Statements that make the machine.
pub fn construct(machine: &Machine) -> TokenStream {
    let (state, made, product, outcome) =
        (local("state"), local("made"), local("product"), local("result"));
    let data = local("data");
    let mutable = if matches!(machine.kind, Kind::Concurrent(_)) { "" } else { "mut " };
    let start = format!("let {mutable}state = {}::", show::path_text(&machine.ty));
    let (private, here) = (private(), private_at(Span::mixed_site().located_at(machine.ty.span())));
    let make = if let Some(init) = &machine.init {
        let (name, output) = (&init.signature.ident, &init.signature.output);
        let fallible = types::returned(output).is_some_and(|ty| types::is_named(ty, "Result"));
        let fixtures = show::fixtures(machine, init);
        let show = show::call(machine, &format!("{start}{name}"), init, fallible);
        let call = call(init, None);
        if !types::returned(output).is_some_and(|ty| types::is_named(ty, "Self")) {
            // Behind an alias, only the compiler knows whether the type is a `Result`.
            let unwrap = (!fallible).then(|| quote!(#product.show_unwraps(#data);));
            let judge = judge(&quote!(#outcome), output);
            quote! {
                #fixtures #show
                let (#product, #outcome) = #private::Product::of(#call).hypo_result();
                #unwrap
                #judge
                let #made: Self = #product.into_value();
            }
        } else {
            quote!(#fixtures #show let #made: Self = #call;)
        }
    } else {
        let (ty, show) = (&machine.ty, show::line(&format!("{start}default()"), [], ";"));
        quote!(#show let #made = #here::default_machine::<#ty>();)
    };
    quote!(#make let mut #state = #private::Held::new(#made);)
}

/// Whether the method exists and its preconditions hold.
pub fn precondition(method: &Method) -> TokenStream {
    let (private, conditions) = (private(), &method.preconditions);
    if_compiled(&method.cfgs, quote!(true #(&& #private::holds(#conditions))*), quote!(false))
}

/// An expression for the weight of a rule.
pub fn weight(rule: &Method) -> TokenStream {
    let weight = rule.weight.as_ref().map_or(quote!(1), |weight| quote!(#weight));
    if_compiled(&rule.cfgs, weight, quote!(0))
}

/// An expression for the name by which buffers know a rule. One that `#[cfg]` leaves out has none,
/// since another of the same name may stand in for it.
pub fn name(rule: &Method) -> TokenStream {
    let name = rule.signature.ident.to_string();
    if_compiled(&rule.cfgs, quote!(#name), quote!("-"))
}

/// A closure that tells whether a member meets the condition of a `#[uses]` or a `#[consumes]`.
pub fn conditions(machine: &Machine) -> TokenStream {
    let (private, rule, nth, number) = (private(), local("rule"), local("nth"), local("number"));
    let mut arms = Vec::new();
    for (index, Method { bundles, parameters, cfgs, .. }) in machine.rules.iter().enumerate() {
        for (place, take) in bundles.takes.iter().enumerate() {
            let (parameter, bundle) = (&parameters[take.parameter], machine.bundle(&take.bundle));
            let (Some(condition), Some(loan)) = (parameter.condition(), &parameter.loan) else {
                continue;
            };
            let ((pattern, names), ty) = (parameter.plain_pattern(), &loan.referent);
            let names = names.iter().filter(|name| !name.to_string().starts_with('_'));
            arms.push(quote! {
                #(#[cfg(#cfgs)])*
                (#index, #place) => {
                    let #pattern: &#ty = #bundle.member(#number);
                    #(let _ = &#names;)*
                    #private::holds(#condition)
                }
            });
        }
    }
    quote!(|#rule, #nth, #number| match (#rule, #nth) { #(#arms)* _ => true })
}

pub fn invariant(machine: &Machine, method: &Method) -> TokenStream {
    let (private, data, state, this) = (private(), local("data"), local("state"), local("self"));
    let (met, call) = (precondition(method), checked_call(machine, method));
    // One that may have changed the machine is part of the program, even though it held.
    let retract = (!method.mutates())
        .then(|| quote!(if #private::showing(#data) { #private::retract_line(#data); }));
    quote! {
        {
            let #this = &*#state;
            if #met { #call #retract }
        }
    }
}

/// Statements that take a step of `rule`. `draws` fills the slots of its generated parameters.
pub fn step(machine: &Machine, rule: &Method, draws: &TokenStream) -> TokenStream {
    let (private, data, program) = (private(), local("data"), local("program"));
    let (state, this) = (local("state"), local("self"));
    let (mut take, mut put_back) = (TokenStream::new(), TokenStream::new());
    for (nth, member) in rule.bundles.takes.iter().enumerate() {
        let (bundle, slot) =
            (machine.bundle(&member.bundle), &rule.parameters[member.parameter].slot);
        take.extend(quote!(let mut #slot = #bundle.take(#program, #nth);));
        if !member.consumes {
            put_back.extend(quote!(#bundle.put_back(#program, #nth, #slot);));
        }
    }
    let cleared: Vec<_> = rule.bundles.clears.iter().map(|name| machine.bundle(name)).collect();
    let clear = (!cleared.is_empty())
        .then(|| quote!(#private::clear(#data, #program, &mut [#(&mut #cleared),*]);));
    let produces = !rule.bundles.produces.is_empty();
    let call = if produces { produce(machine, rule) } else { checked_call(machine, rule) };
    quote!(let #this = &*#state; #take #draws #clear #call #put_back)
}

/// Shows and makes the call of a producer, and adds its result to its bundles.
fn produce(machine: &Machine, rule: &Method) -> TokenStream {
    let (private, data, program) = (private(), local("data"), local("program"));
    let (product, outcome, output) = (local("product"), local("result"), &rule.signature.output);
    let show = show::call(machine, &format!("state.{}", rule.signature.ident), rule, false);
    let (call, judge) = (call(rule, Some(receiver(rule))), judge(&quote!(#outcome), output));
    // A second producer whose type differs from the first's is blamed at its return type.
    let span = Span::mixed_site().located_at(types::returned(output).span());
    let blamed = Ident::new(&product.to_string(), span);
    let add = |Produce { bundle, each }: &Produce, product: TokenStream| {
        let (bundle, add) = (machine.bundle(bundle), if *each { "add_each" } else { "add" });
        let add = Ident::new(add, span);
        quote_spanned!(span=> #bundle.#add(#data, #program, #product.hypo_option()))
    };
    let add = if let [whole] = &rule.bundles.produces[..] {
        let binding = add(whole, quote!(#blamed));
        quote!(#binding.show(#data);)
    } else {
        let parts = (0..rule.bundles.produces.len()).map(|at| format!("__hypo_part_{at}"));
        let parts: Vec<_> = parts.map(|name| Ident::new(&name, span)).collect();
        let bindings = (rule.bundles.produces.iter().zip(&parts))
            .map(|(produce, part)| add(produce, quote!(#private::Product::of(#part))));
        quote_spanned!(span=> #blamed.hypo_option().split(#data, |#data, (#(#parts),*)| [#(#bindings),*]);)
    };
    quote! {
        #show
        let (mut #product, #outcome) = #private::Product::of(#call).hypo_result();
        #add
        #judge
    }
}

/// Statements that end a program that has not failed, once the bundles are empty.
pub fn teardown(machine: &Machine) -> TokenStream {
    let (private, data, state) = (private(), local("data"), local("state"));
    let drop = quote!(#private::drop_machine(#data, #state););
    let Some(method) = &machine.teardown else { return drop };
    let (call, then) = (checked_call(machine, method), method.borrows_self().then_some(&drop));
    quote!({ #call #then })
}

/// Shows and makes a call, which fails the example if it gives `Err`.
fn checked_call(machine: &Machine, method: &Method) -> TokenStream {
    let (name, output) = (&method.signature.ident, &method.signature.output);
    let show =
        show::call(machine, &format!("state.{name}"), method, types::returned(output).is_some());
    let call = judge(&call(method, Some(receiver(method))), output);
    quote!(#show #call)
}

pub fn receiver(method: &Method) -> TokenStream {
    let (private, state) = (private(), local("state"));
    match (method.borrows_self(), method.mutates()) {
        (false, _) => quote!(#private::release(#state)),
        (true, true) => quote!(&mut *#state),
        (true, false) => quote!(&*#state),
    }
}

pub fn call(method: &Method, receiver: Option<TokenStream>) -> TokenStream {
    let arguments = method.parameters.iter().enumerate().map(|(index, parameter)| {
        let Some(take) = method.bundles.takes.iter().find(|take| take.parameter == index) else {
            return pass(parameter);
        };
        let span = Span::mixed_site().located_at(parameter.ty.span());
        let (private, slot) = (private_at(span), Ident::new(&parameter.slot.to_string(), span));
        match &parameter.loan {
            // The variable makes a wrong type an error about the member, and not about `Held`.
            _ if take.consumes => {
                quote_spanned!(span=> { let #slot = #private::release(#slot); #slot })
            }
            Some(loan) if loan.mutable => quote_spanned!(span=> &mut *#slot),
            _ => quote_spanned!(span=> &*#slot),
        }
    });
    let (name, arguments) = (&method.signature.ident, receiver.into_iter().chain(arguments));
    let wait = method.signature.asyncness.map(|_| quote!(.await));
    quote!(Self::#name(#(#arguments),*) #wait)
}
