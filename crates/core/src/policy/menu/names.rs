//! Lets the menu's names through the rules, and warns of those that cannot be trusted.

use super::claims::Name;
use crate::policy::Policy;
use crate::policy::compile::Compiler;
use crate::policy::compile::diagnostic::Problem;
use crate::policy::compile::document::Document;

/// Returns the warnings.
pub(in crate::policy) fn except_names(compiler: &mut Compiler, document: &Document) -> Vec<Problem> {
    let (base, mut warnings) = (Policy::food_safety(), Vec::new());
    for (number, written) in document.menu.item.iter().enumerate() {
        let id = written.id.get_ref().replace('_', " ");
        let names = [&written.name].into_iter().chain(&written.aliases).map(|name| (name.get_ref(), name));
        let mut has_warned = false;
        for (text, place) in names.chain([(&id, &written.id)]) {
            let (name, is_id) = (Name::read(&base, text), std::ptr::eq(place, &written.id));
            let Some(item) = compiler.menu_item(number) else { return warnings };
            if let Some(allergen) = name.contradiction(item).filter(|_| !has_warned) {
                let message = format!(
                    "`{}` says that it has no {allergen}, and its row lists {allergen}",
                    place.get_ref()
                );
                warnings.push(
                    Problem::warning("name_contradicts_row", message, "correct the row, or rename the item")
                        .at(place.span()),
                );
                has_warned = true;
            }
            // To except "Peanuts" or "Gluten Free" would hide those words in every question and claim.
            if name.is_bare() {
                if name.claims() && !is_id {
                    let message =
                        format!("`{text}` is a claim by itself, so the rules still stop it in a sentence");
                    warnings.push(
                        Problem::warning(
                            "name_is_claim",
                            message,
                            "name the food too, as in \"Gluten-Free Bun\"",
                        )
                        .at(place.span()),
                    );
                }
            } else if !is_id || name.matters() {
                let mut forms = if is_id { Vec::new() } else { name.short_forms() };
                forms.retain(|form| !Name::read(&base, form).is_bare());
                item.aliases.extend(forms.iter().cloned());
                for form in forms.iter().chain([text]).flat_map(|form| spellings(form)) {
                    compiler.except_name(&form, place);
                }
            }
        }
    }
    warnings
}

/// The ways to write a name that the engine's folding does not already make one.
fn spellings(name: &str) -> Vec<String> {
    let mut all = vec![name.to_owned()];
    if let Some((bare, _)) =
        name.split_once(" (").filter(|(bare, _)| !Name::read(&Policy::food_safety(), bare).is_bare())
    {
        all.extend([bare.to_owned(), name.replace(['(', ')'], "")]);
    }
    for (one, other) in [(" & ", " and "), (" and ", " & ")] {
        all.extend(name.contains(one).then(|| name.replace(one, other)));
    }
    all.extend(name.strip_suffix('f').map(|stem| format!("{stem}ves")));
    all.extend(name.ends_with('o').then(|| format!("{name}es")));
    all
}
