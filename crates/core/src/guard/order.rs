//! Prices an order again from the caller's catalog, in integer cents.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::text::json::{Json, MAX_EXACT, NotWhole, Object};

const MAX_ORDER_BYTES: usize = 1 << 20;
const MAX_CATALOG_BYTES: usize = 16 << 20;

/// An order whose every price comes from the catalog. Charge this, not what the model sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PricedOrder {
    /// The sum of the lines.
    pub total_cents: u64,
    /// The lines, in the order given.
    pub items: Vec<PricedItem>,
}

/// One line of a [`PricedOrder`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PricedItem {
    /// The item's id in the catalog.
    pub id: String,
    /// At least 1.
    pub quantity: u64,
    /// Modifier ids. One that is listed twice is charged twice.
    pub modifiers: Vec<String>,
    /// The price of one, modifiers included.
    pub unit_price_cents: u64,
    /// `quantity` times `unit_price_cents`.
    pub total_cents: u64,
}

/// Why an order was refused. It names a place in the order, never a value from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OrderError {
    code: &'static str,
    problem: &'static str,
    pointer: String,
}

impl OrderError {
    fn new(code: &'static str, pointer: &str, problem: &'static str) -> Self {
        Self { code, problem, pointer: pointer.to_owned() }
    }

    /// One of `invalid_order`, `invalid_catalog`, `unknown_item`, `unknown_modifier`,
    /// `invalid_quantity`, `invalid_price`, `price_mismatch`, `total_mismatch` and `overflow`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The JSON Pointer of the fault in the order. Empty for the whole order, and for the catalog.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }
}

impl fmt::Display for OrderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => f.write_str(self.problem),
            pointer => write!(f, "{} (at {pointer})", self.problem),
        }
    }
}

impl std::error::Error for OrderError {}

/// Prices `order` from `catalog`, both JSON text, and refuses it if a price that it states differs.
///
/// ```
/// let order = r#"{"items": [{"id": "latte", "quantity": 2, "modifiers": ["oat"]}], "total_cents": 1050}"#;
/// let catalog = r#"{"items": {"latte": 450}, "modifiers": {"oat": 75}}"#;
/// assert_eq!(paritygate::verify_order(order, catalog)?.total_cents, 1050);
/// # Ok::<(), paritygate::OrderError>(())
/// ```
///
/// # Errors
///
/// See [`OrderError::code`]. Numbers are read exactly, so `2.0` is `2` and `2.5` is refused.
pub fn verify_order(order: &str, catalog: &str) -> Result<PricedOrder, OrderError> {
    let catalog = Catalog::read(catalog)?;
    if order.len() > MAX_ORDER_BYTES {
        return Err(invalid_order("", "the order is larger than 1 MiB"));
    }
    let order = Json::parse(order).ok_or_else(|| invalid_order("", "the order is not valid JSON"))?;
    let order = members(order, "")?;
    let lines = (order.get("items").and_then(Json::array))
        .filter(|lines| !lines.is_empty())
        .ok_or_else(|| invalid_order("/items", "expected a list of at least one item"))?;

    let mut priced = PricedOrder { total_cents: 0, items: Vec::new() };
    for (index, line) in lines.into_iter().enumerate() {
        let item = price_line(line, &format!("/items/{index}"), &catalog)?;
        priced.total_cents = exact(priced.total_cents.checked_add(item.total_cents), "/items")?;
        priced.items.push(item);
    }
    match stated_price(&order, "", "total_cents")? {
        None => Err(invalid_order("/total_cents", "the order must state its total")),
        Some(stated) if stated == priced.total_cents => Ok(priced),
        Some(_) => Err(OrderError::new(
            "total_mismatch",
            "/total_cents",
            "the total differs from the sum of the catalog's prices",
        )),
    }
}

fn price_line(line: Json, at: &str, catalog: &Catalog) -> Result<PricedItem, OrderError> {
    let line = members(line, at)?;
    let field = |name: &str| format!("{at}/{name}");

    let id = line.string("id").ok_or_else(|| invalid_order(&field("id"), "expected a string"))?;
    let mut unit_price_cents = catalog
        .items
        .get(&id)
        .ok_or_else(|| OrderError::new("unknown_item", &field("id"), "the item is not in the catalog"))?;
    let quantity = match line.get("quantity").map(Json::whole) {
        Some(Ok(quantity @ 1..)) => quantity,
        Some(Err(NotWhole::TooLarge)) => return Err(overflow(&field("quantity"))),
        _ => {
            let problem = "the quantity must be a whole number of at least 1";
            return Err(OrderError::new("invalid_quantity", &field("quantity"), problem));
        }
    };

    let modifiers: Vec<String> = (line.get("modifiers"))
        .map_or(Some(Vec::new()), |ids| ids.array()?.into_iter().map(Json::string).collect())
        .ok_or_else(|| invalid_order(&field("modifiers"), "expected a list of strings"))?;
    for (index, modifier) in modifiers.iter().enumerate() {
        let price = catalog.modifiers.get(modifier).ok_or_else(|| {
            let pointer = format!("{at}/modifiers/{index}");
            OrderError::new("unknown_modifier", &pointer, "the modifier is not in the catalog")
        })?;
        unit_price_cents = exact(unit_price_cents.checked_add(price), at)?;
    }

    let total_cents = exact(unit_price_cents.checked_mul(quantity), at)?;
    for (name, price) in [("unit_price_cents", unit_price_cents), ("total_cents", total_cents)] {
        if stated_price(&line, at, name)?.is_some_and(|stated| stated != price) {
            let problem = "the price differs from the catalog's, modifiers included";
            return Err(OrderError::new("price_mismatch", &field(name), problem));
        }
    }
    Ok(PricedItem { id, quantity, modifiers, unit_price_cents, total_cents })
}

fn stated_price(object: &Object, at: &str, name: &str) -> Result<Option<u64>, OrderError> {
    object.get(name).map(Json::whole).transpose().map_err(|fault| {
        let pointer = format!("{at}/{name}");
        let problem = "a price must be a whole number of cents, not below 0";
        match fault {
            NotWhole::TooLarge => overflow(&pointer),
            NotWhole::Invalid => OrderError::new("invalid_price", &pointer, problem),
        }
    })
}

fn members<'a>(value: Json<'a>, at: &str) -> Result<Object<'a>, OrderError> {
    (value.object().and_then(Object::unambiguous))
        .ok_or_else(|| invalid_order(at, "expected an object with no repeated key"))
}

fn exact(sum: Option<u64>, at: &str) -> Result<u64, OrderError> {
    sum.filter(|sum| *sum <= MAX_EXACT).ok_or_else(|| overflow(at))
}

fn overflow(at: &str) -> OrderError {
    OrderError::new("overflow", at, "the amount is too large for JavaScript to hold exactly")
}

fn invalid_order(at: &str, problem: &'static str) -> OrderError {
    OrderError::new("invalid_order", at, problem)
}

struct Catalog<'a> {
    items: Prices<'a>,
    modifiers: Prices<'a>,
}

impl<'a> Catalog<'a> {
    fn read(text: &'a str) -> Result<Self, OrderError> {
        let invalid = |problem| OrderError::new("invalid_catalog", "", problem);
        if text.len() > MAX_CATALOG_BYTES {
            return Err(invalid("the catalog is larger than 16 MiB"));
        }
        let catalog = (Json::parse(text).and_then(Json::object).and_then(Object::unambiguous))
            .ok_or_else(|| invalid("the catalog must be a JSON object with no repeated key"))?;
        let items = (catalog.get("items").and_then(Prices::read))
            .ok_or_else(|| invalid("the catalog's items must map each id, once, to whole cents"))?;
        let modifiers = (catalog.get("modifiers").map_or(Some(Prices(BTreeMap::new())), Prices::read))
            .ok_or_else(|| invalid("the catalog's modifiers must map each id, once, to whole cents"))?;
        Ok(Self { items, modifiers })
    }
}

/// Ids, each with a price that is known to be whole.
struct Prices<'a>(BTreeMap<String, Json<'a>>);

impl<'a> Prices<'a> {
    fn read(table: Json<'a>) -> Option<Self> {
        table.object()?.by_key().filter(|prices| prices.values().all(|price| price.whole().is_ok())).map(Self)
    }

    fn get(&self, id: &str) -> Option<u64> {
        self.0.get(id)?.whole().ok()
    }
}
