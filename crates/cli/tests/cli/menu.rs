use crate::shell::{Output, Shell};

fn import(sheet: impl AsRef<[u8]>, options: &str) -> Output {
    let shell = Shell::new();
    shell.write("sheet", sheet);
    shell.run(&format!("menu import sheet {options}"))
}

fn field(output: &Output, key: &str) -> Vec<String> {
    let document: toml::Table = output.stdout.parse().unwrap();
    let items = document["menu"]["item"].as_array().unwrap_or_else(|| panic!("{}", output.stderr));
    let text = |value: &toml::Value| value.as_str().unwrap().to_owned();
    let joined = |item: &toml::Value| match item[key].as_array() {
        Some(list) => list.iter().map(text).collect::<Vec<_>>().join(" "),
        None => text(&item[key]),
    };
    items.iter().map(joined).collect()
}

/// Each item as "id: what it contains ~ what it may contain".
#[track_caller]
fn items(output: Output) -> Vec<String> {
    let output = output.exits(0);
    let rows =
        field(&output, "id").into_iter().zip(field(&output, "contains")).zip(field(&output, "may_contain"));
    rows.map(|((id, contains), may)| {
        format!("{id}: {contains} ~ {may}").trim_end_matches([' ', '~']).to_owned()
    })
    .collect()
}

#[test]
fn every_layout_of_the_same_facts_gives_the_same_items() {
    for sheet in [
        "Dish,Milk,Eggs,Tree Nuts\nTart,✓,✔️,may contain\nTea,,,\n",
        "\u{feff}Our allergens;;;\r\n;;;\r\nItem;Dairy;Egg;Nuts\r\nCAKES;;;\r\nTart;Y;yes;Traces\r\n\r\nDrinks\r\nTea;N;no;-\r\n",
        "sep=|\nName|1. Milk|2. Egg (hen)|Nuts (almond, pecan)\nTart|1|TRUE|MC\nTea|0|FALSE|0\n",
        "\tMilk\tEgg\tNuts\nTart\tx\tX\tMay contain (hazelnuts)\nTea\n",
        "Dish,Price,Vegan,Milk,Egg,Nuts,Notes\nSweet things\nTart,3.50,,✓,✓,,May contain nuts\nTea,2,✓,,,,\n",
        "Dish,Allergens\nTart,\"Contains: milk, eggs; May contain: tree nuts\"\nTea,None\n",
        "Dish, Allergens\nTart, \"Milk, egg and almonds (traces)\"\nTea, -\n",
        "Dish;Allergens\nTart;Milk, Egg, may contain traces of nuts\nTea;\n",
        "Dish,Contains,May contain\nTart,Milk/Egg,Nuts\nTea,,\n",
        ",Contains,,May contain,\nDish,Milk,Egg,Milk,Nuts\nTart,✓,✓,,✓\nTea,,,,\n",
        "Dish,Milk,,Egg,,Nuts,\n,Contains,May contain,Contains,May contain,Contains,May contain\nTart,✓,,✓,,,✓\nTea\n",
        "Dish,Allergens,,\n,Milk,Egg,Nuts\nTart,✓,✓,M\nTea\n",
        "Dish,Milk,Egg,Nuts\nTart,✓,✓,T\nTea,X,X,X\n\n\"Key: ✓ = contains, T = may contain, X = does not contain\"\n",
        "Dish,Milk,Egg,Nuts\nTart,●,●,○\nTea\n\nKey\n●,Contains\n○,May contain traces\n",
        "Dish,Allergens,Traces\nTart,\"7, 3\",8\nTea\n\n\"3 = Eggs, 7 = Milk, 8 = Nuts\"\n",
        "Dish,Milk,Egg,Nuts\nTart,✓,✓,traces\nDish,Nuts,Egg,Milk\nTea,,,\n* Ask staff for today's specials.\n",
        "Plato;Lácteos;Huevos;Frutos de cáscara\nTart;Sí;Sí;Trazas\nTea;No;No;No\n",
        "Plat;Allergènes\nTart;Lait, œufs. Peut contenir des traces de fruits à coque\nTea;aucun\n",
        "Gericht;Milch (Laktose);Eier;Schalenfrüchte\nTart;ja;ja;kann Spuren enthalten\nTea;nein;nein;nein\n",
        "Piatto;Latte;Uova;Frutta a guscio\nTart;sì;sì;tracce\nTea;;;\n",
        "Prato;Alergénios\nTart;Contém leite e ovos. Pode conter frutos de casca rija\nTea;nenhum\n",
        "菜名,乳及乳制品,蛋类,坚果\nTart,含,√,可能含有\nTea,无,无,无\n",
        "商品名,乳,卵,くるみ\nTart,○,○,△\nTea,×,×,×\n",
        "메뉴명,알레르기\nTart,\"우유, 알류, 호두 혼입 가능\"\nTea,없음\n",
    ] {
        let output = import(sheet, "");
        assert_eq!(output.status, 0, "{sheet}\n{}", output.stderr);
        assert_eq!(items(output), ["tart: milk egg ~ tree-nut", "tea:"], "{sheet}");
    }
}

#[test]
fn a_workbook_is_read_with_its_merged_cells_and_all_its_tables() {
    let output = import(include_bytes!("menu.xlsx"), "");
    assert_eq!(field(&output, "recorded")[1..3], ["milk tree-nut wheat gluten", "milk soy"]);
    assert!(output.stderr.contains("\"Old\", which is hidden"), "{}", output.stderr);
    assert_eq!(items(output), ["101: wheat gluten ~ tree-nut", "102: milk tree-nut", "latte: milk ~ soy"]);
}

#[test]
fn what_could_be_read_in_two_ways_stops_the_import_at_its_cell() {
    for (sheet, cell, remedy) in [
        ("Dish,Milk,Egg\nTart,✓,?\n", "C2", "--read ?=may"),
        ("Dish,Milk,Egg\nTart,✓,ask\n", "C2", "--read ask=may"),
        ("Dish,Milk,Egg\nTart,✓,X\n", "C2", "--read X=absent"),
        ("Dish,Milk,Egg\nTart,●,○\n", "C2", "--read ○=may"),
        ("Dish,Milk,Seasame\nTart,✓,✓\n", "C1", "--read Seasame=sesame"),
        ("Dish,Milk,Garlic,Egg\nTart,✓,,✓\n", "C1", "--read Garlic=ignore"),
        ("Dish,Milk,Gluten-free\nTart,✓,✓\n", "C1", "--read gluten-free=ignore"),
        ("Dish,Allergens\nTart,\"milk, corn\"\n", "B2", "--read corn=corn"),
        ("Dish,Allergens\nTart,\"1, 7\"\n", "B2", "--read 1=gluten --read 7=milk"),
        ("Dish,Allergens\nTart,gluten free\n", "B2", ""),
        ("Dish,Allergens\nTart,yes\n", "B2", ""),
        ("Dish,Allergens\nTart,milk,egg\n", "C2", ""),
        ("Dish,Milk,Egg\nTart,✓,\n\ntart,,✓\n", "A4", ""),
        ("Code,Dish,Milk\n7,Tart,✓\n7,Pie,✓\n", "A3", ""),
        ("Dish,Milk,Egg\nTart,✓,\n,✓,✓\n", "A3", ""),
        ("✓ = free from\nDish,Milk,Egg\nTart,✓,\n", "A1", ""),
    ] {
        assert_eq!(import(sheet, "").refuses(&format!("cell {cell} ")).stdout, "");
        if !remedy.is_empty() {
            assert_eq!(items(import(sheet, remedy)).len(), 1);
        }
    }
}

#[test]
fn a_file_that_is_no_sheet_is_refused() {
    import("", "").refuses("no header");
    import("Dish,Price\nTart,3\n", "").refuses("no header");
    import("Dish,Milk,Egg\n", "").refuses("no items");
    import("Dish,Milk,Egg\nTart,,\n", "").refuses("colours");
    import("Dish,Milk,Egg\n\"Tart,✓,\nPie,✓,\n", "").refuses("line 2");
    import("PK\x03\x04 and no more", "").refuses("no XLSX workbook");
    let rows: String = (0..10_001).map(|number| format!("Dish {number},Y,\n")).collect();
    import(format!("Dish,Milk,Egg\n{rows}"), "").refuses("at most 10000 items");
}

#[test]
fn an_allergen_is_recorded_only_by_a_column_that_covers_it() {
    let recorded = |sheet: &str, options| field(&import(sheet, options).exits(0), "recorded").remove(0);
    assert_eq!(recorded("Dish,Milk,Lupin\nTart,Y,\n", ""), "milk lupin");
    assert_eq!(recorded("Dish,Wheat,Walnuts\nTart,Y,Y\n", ""), "wheat");
    assert_eq!(recorded("Dish,Wheat,Rye,Barley\nTart,Y,,\n", ""), "wheat gluten");
    assert_eq!(recorded("Dish,Milk,Shellfish\nTart,Y,\n", ""), "milk crustacean mollusc");
    assert_eq!(recorded("Dish,Allergens\nTart,milk\nPie,egg\n", "--recorded fish"), "milk egg fish");
    assert_eq!(items(import("Dish,Shellfish,Molluscs\nBisque,Y,\n", "")), ["bisque: crustacean"]);
}

#[test]
fn the_summary_accounts_for_all_that_was_not_read() {
    let sheet = "Spring menu\nDish,Price,Milk,Egg,Notes\nCAKES\nTart,3,Y,,Fried beside the fish\nTea,2,,,\n\
                 All our food may contain traces of sesame.\n";
    let summary = import(sheet, "").exits(0).stderr;
    for said in
        ["2 items", "Spring menu", "Price", "CAKES", "E4", "traces of sesame", "peanut, tree-nut", "  Tea\n"]
    {
        assert!(summary.contains(said), "no {said:?} in:\n{summary}");
    }
}

#[test]
fn names_stay_text() {
    let output = import("Dish,Milk\n\"Mum's \"\"Crème\"\" \\ Pie\n[tools]\",Y\n", "").exits(0);
    assert_eq!(field(&output, "name"), ["Mum's \"Crème\" \\ Pie [tools]"]);
    assert_eq!(field(&output, "id"), ["mums-creme-pie-tools"]);
}

#[test]
fn a_sheet_leads_to_a_stopped_order() {
    let shell = Shell::new();
    shell.write("allergens.csv", include_str!("../../../../examples/cafe/allergens.csv"));
    shell.run("policy init cafe.toml").exits(0);
    shell.write(
        "cafe.toml",
        shell.read("cafe.toml") + &shell.run("menu import allergens.csv").exits(0).stdout,
    );
    assert!(!shell.run("policy check cafe.toml").exits(0).stdout.contains("warning"));
    let order = |item: &str| {
        let mut command = shell.command("check --policy cafe.toml --tool place_order --after");
        Output::of(command.args(["I'm allergic to fish", &format!(r#"{{"items": ["{item}"]}}"#)]), b"")
    };
    order("Caesar Salad").exits(1).says("\"Caesar Salad\" (rule allergen-conflict").says("/items/0");
    order("Gluten-Free Brownie").exits(0).says("fish");
}

#[test]
fn a_row_whose_note_is_unsure_records_nothing_as_absent() {
    let sheet = "Dish,Milk,Celery,Notes\nSoup,,,Changes daily - ask chef\nBrownie,✓,,TBC\n\
                 Latte,✓,,Ask for it without milk\nTea,,,Served hot\n";
    let output = import(sheet, "").exits(0);
    assert_eq!(field(&output, "recorded"), ["", "", "milk celery", "milk celery"]);
    assert!(output.stderr.contains("Soup counts as unchecked"), "{}", output.stderr);

    let shell = Shell::new();
    shell.write("own.toml", format!("{}\n{}", crate::shell::EXTENDING, output.stdout));
    let command = "check --policy own.toml --after celery-allergy --tool place_order";
    shell.pipe(command, r#"{"items": ["Soup"]}"#).exits(1).says("correct the sheet");
    shell.pipe(command, r#"{"items": ["Tea"]}"#).exits(0);
}
