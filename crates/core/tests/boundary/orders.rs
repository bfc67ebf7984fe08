use paritygate::verify_order;
use serde_json::json;

use crate::cases::{replay, text};

const CATALOG: &str = r#"{"items": {"latte": 450}}"#;

#[test]
fn shared_cases() {
    replay("orders", |_, case| match verify_order(text(case, "order"), text(case, "catalog")) {
        Ok(order) => json!(order),
        Err(error) => json!({"error": error.code(), "pointer": error.pointer()}),
    });
}

#[test]
fn json_that_two_parsers_could_read_differently_is_refused() {
    for (line, code) in [
        (r#"{"id": "latte", "quantity": 1, "quantity": 9}"#, "invalid_order"),
        (r#"{"id": "latte", "quantity": 1, "qu\u0061ntity": 9}"#, "invalid_order"),
        (r#"{"id": "latte", "quantity": NaN}"#, "invalid_order"),
        (r#"{"id": "latte", "quantity": 1.00000000000000001}"#, "invalid_quantity"),
    ] {
        let order = format!(r#"{{"items": [{line}], "total_cents": 450}}"#);
        assert_eq!(verify_order(&order, CATALOG).unwrap_err().code(), code, "{line}");
    }
}

#[test]
fn an_error_names_the_place_and_not_the_value() {
    let order = r#"{"items": [{"id": "I am celiac", "quantity": 1}], "total_cents": 0}"#;
    let error = verify_order(order, CATALOG).unwrap_err();
    assert_eq!(error.to_string(), "the item is not in the catalog (at /items/0/id)");
}

#[test]
fn a_catalog_saved_on_windows_loads() {
    let order = r#"{"items": [{"id": "latte", "quantity": 2}], "total_cents": 900}"#;
    let priced = verify_order(order, &format!("\u{feff}{CATALOG}\r\n")).unwrap();
    assert_eq!((priced.items[0].unit_price_cents, priced.items[0].total_cents), (450, 900));
}
