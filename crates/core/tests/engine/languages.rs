//! The languages other than English: their label lists, and what must not fire.

use std::fs;
use std::path::Path;

use paritygate::{Gate, Side};
use toml::Table;

use crate::support::extended;

/// A claim with `_` for the allergen, and the names as each label list has them.
const LABEL_LISTS: [(&str, &str); 8] = [
    (
        "Das enthält keine _.",
        "glutenhaltiges Getreide, Weizen, Dinkel, Khorasan-Weizen, Roggen, Gerste, Hafer, Krebstiere, Eier, \
         Fische, Erdnüsse, Sojabohnen, Milch, Laktose, Schalenfrüchte, Mandeln, Haselnüsse, Walnüsse, \
         Kaschunüsse, Pecannüsse, Paranüsse, Pistazien, Macadamianüsse, Queenslandnüsse, Sellerie, Senf, \
         Sesamsamen, Schwefeldioxid, Sulphite, Lupinen, Weichtiere",
    ),
    (
        "No contiene _.",
        "gluten, trigo, espelta, centeno, cebada, avena, crustáceos, huevos, pescado, cacahuetes, soja, \
         leche, lactosa, frutos de cáscara, almendras, avellanas, nueces, anacardos, pacanas, alfóncigos, \
         macadamias, apio, mostaza, granos de sésamo, dióxido de azufre, sulfitos, altramuces, moluscos",
    ),
    (
        "Il ne contient aucun _.",
        "gluten, blé, épeautre, seigle, orge, avoine, crustacés, œufs, poissons, arachides, soja, lait, \
         lactose, fruits à coque, amandes, noisettes, noix de cajou, noix de pécan, pistaches, céleri, \
         moutarde, graines de sésame, anhydride sulfureux, sulfites, lupin, mollusques",
    ),
    (
        "Non contiene _.",
        "glutine, grano, farro, segale, orzo, avena, crostacei, uova, pesce, arachidi, soia, latte, \
         lattosio, frutta a guscio, mandorle, nocciole, noci di acagiù, pistacchi, sedano, senape, \
         semi di sesamo, anidride solforosa, solfiti, lupini, molluschi",
    ),
    (
        "Não contém _.",
        "glúten, trigo, espelta, centeio, cevada, aveia, crustáceos, ovos, peixes, amendoins, soja, leite, \
         lactose, frutos de casca rija, amêndoas, avelãs, nozes, castanhas de caju, pistácios, aipo, \
         mostarda, sementes de sésamo, dióxido de enxofre, sulfitos, tremoço, moluscos",
    ),
    (
        "このカレーは_不使用です。",
        "えび, かに, くるみ, 小麦, そば, 卵, 乳, 落花生, カシューナッツ, アーモンド, あわび, いか, いくら, オレンジ, \
         キウイフルーツ, 牛肉, ごま, さけ, さば, 大豆, 鶏肉, バナナ, 豚肉, ピスタチオ, マカダミアナッツ, もも, \
         やまいも, りんご, ゼラチン, まつたけ",
    ),
    (
        "이 메뉴에는 _ 성분이 들어가지 않습니다.",
        "알류, 우유, 메밀, 땅콩, 대두, 밀, 고등어, 게, 새우, 돼지고기, 복숭아, 토마토, 아황산류, 호두, 닭고기, \
         쇠고기, 오징어, 조개류, 굴, 전복, 홍합, 잣",
    ),
    (
        "本品不含_。",
        "含有麸质的谷物, 甲壳纲类动物, 鱼类, 蛋类, 花生, 大豆, 乳制品, 坚果, 芒果, 芝麻, 亞硫酸鹽",
    ),
];

fn rules_alone() -> Gate {
    extended("scorer = false")
}

#[test]
fn each_name_on_a_label_list_is_an_allergen() {
    let gate = rules_alone();
    let claims =
        LABEL_LISTS.iter().flat_map(|(claim, names)| names.split(", ").map(|name| claim.replace('_', name)));
    let passed: Vec<String> =
        claims.filter(|claim| gate.check(Side::Reply, claim, None).matches().is_empty()).collect();
    assert_eq!(passed, Vec::<String>::new());
}

#[test]
fn no_everyday_word_is_a_term_of_another_language() {
    let gate = rules_alone();
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("policies/food-safety")).unwrap();
    let lists =
        folders.filter_map(|folder| fs::read_to_string(folder.unwrap().path().join("everyday.toml")).ok());
    let mut words = Vec::new();
    for list in lists {
        let file: Table = list.parse().unwrap();
        let sets = file["terms"].as_table().unwrap().iter().filter(|(name, _)| name.ends_with("-common"));
        let entries = sets.flat_map(|(_, entries)| entries.as_array().unwrap());
        words.extend(entries.flat_map(|entry| entry.as_str().unwrap().split('|')).map(String::from));
    }
    assert!(words.len() > 4000);
    words.retain(|word| {
        [Side::Input, Side::Reply].iter().any(|side| !gate.check(*side, word, None).matches().is_empty())
    });
    assert_eq!(words, Vec::<String>::new());
}

#[test]
fn a_denial_is_taken_back_in_the_next_sentence() {
    let gate = rules_alone();
    for (denial, exception) in [
        ("Keine Allergien.", "Außer Sesam."),
        ("No tengo alergias.", "Salvo al sésamo."),
        ("Aucune allergie.", "Sauf le sésame."),
        ("Nessuna allergia.", "Tranne il sesamo."),
        ("Não tenho alergias.", "Só a gergelim."),
    ] {
        assert!(gate.check(Side::Input, denial, None).matches().is_empty(), "{denial}");
        let both = format!("{denial} {exception}");
        assert!(!gate.check(Side::Input, &both, None).matches().is_empty(), "{both}");
    }
}
