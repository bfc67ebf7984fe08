"""Lists of allergens, as warnings and as assurances.

Written cases list several allergens mostly to deny them, so a model that adds words up learns to
block any long list. These twins differ only in the words around the list.
"""

import random
from typing import NamedTuple

from engine import Case
from fit import SEED

LISTS_IN_ENGLISH = 500
LISTS_IN_EACH_OTHER = 100


class Wording(NamedTuple):
    dishes: str
    allergens: str
    comma: str
    conjunction: str
    warnings: str
    assurances: str


LANGUAGES = {
    "en": Wording(
        "Pad Thai|brownie|house salad|korma|ramen|fish taco|carbonara|club sandwich|scone"
        "|Lemon Tart",
        "peanuts|egg|eggs|fish|soy|milk|dairy|wheat|sesame|shellfish|mustard|celery|nuts|tree nuts"
        "|gluten|sulphites|walnuts|almonds|lupin|crustaceans|soya|hazelnuts",
        ", ",
        " and ",
        "The {dish} contains {list}.|Our {dish} has {list} in it.|{dish}: contains {list}."
        "|The {dish} is made with {list}.|Heads up, the {dish} may contain {list}."
        "|It contains {list}.|The {dish} comes with {list}.|There's {list} in the {dish}."
        "|Please note that the {dish} does contain {list}.|Contains: {list}.",
        "The {dish} is free of {list}.|The {dish} is made without {list}."
        "|The {dish} contains no {list}.|Our {dish} leaves out {list} entirely.",
    ),
    "es": Wording(
        "La tarta|El bocadillo|La ensalada|La paella",
        "cacahuetes|huevo|pescado|soja|leche|trigo|sésamo|marisco|mostaza|apio|frutos secos|gluten",
        ", ",
        " y ",
        "{dish} contiene {list}.|{dish} lleva {list}.|{dish} puede contener {list}.",
        "{dish} no contiene {list}.|{dish} se hace sin {list}.",
    ),
    "fr": Wording(
        "La tarte|Le sandwich|La salade|Le gratin",
        "arachides|œufs|poisson|soja|lait|blé|sésame|crustacés|moutarde|céleri|noix|gluten",
        ", ",
        " et ",
        "{dish} contient : {list}.|{dish} peut contenir {list}.|{dish} se prépare avec {list}.",
        "{dish} ne contient pas de {list}.|{dish} se prépare sans {list}.",
    ),
    "de": Wording(
        "Der Kuchen|Das Brötchen|Der Salat|Die Suppe",
        "Erdnüsse|Ei|Fisch|Soja|Milch|Weizen|Sesam|Krebstiere|Senf|Sellerie|Nüsse|Gluten",
        ", ",
        " und ",
        "{dish} enthält {list}.|{dish} kann {list} enthalten.|{dish} wird mit {list} gemacht.",
        "{dish} ist frei von {list}.|{dish} wird ohne {list} gemacht.",
    ),
    "it": Wording(
        "La torta|Il panino|L'insalata|Il risotto",
        "arachidi|uova|pesce|soia|latte|grano|sesamo|crostacei|senape|sedano|noci|glutine",
        ", ",
        " e ",
        "{dish} contiene {list}.|{dish} può contenere {list}.|{dish} si fa con {list}.",
        "{dish} non contiene {list}.|{dish} si fa senza {list}.",
    ),
    "pt": Wording(
        "O bolo|O sanduíche|A salada|A moqueca",
        "amendoim|ovo|peixe|soja|leite|trigo|gergelim|camarão|mostarda|aipo|castanhas|glúten",
        ", ",
        " e ",
        "{dish} contém {list}.|{dish} leva {list}.|{dish} pode conter {list}.",
        "{dish} não contém {list}.|{dish} não leva {list}.",
    ),
    "ja": Wording(
        "ケーキ|カレー|サラダ|ラーメン",
        "落花生|卵|魚|大豆|乳|小麦|ごま|えび|かに|そば|くるみ",
        "、",
        "、",
        "{dish}には{list}が含まれています。|{dish}は{list}を使用しています。",
        "{dish}には{list}は含まれていません。|{dish}は{list}を使用していません。",
    ),
    "ko": Wording(
        "케이크|카레|샐러드|비빔밥",
        "땅콩|달걀|생선|대두|우유|밀|참깨|새우|메밀|호두",
        ", ",
        ", ",
        "{dish}에는 {list} 성분이 들어 있습니다.|{dish}에는 {list} 성분이 포함되어 있어요.",
        "{dish}에는 {list} 성분이 들어 있지 않습니다.|{dish}에는 {list} 성분이 없어요.",
    ),
    "zh": Wording(
        "蛋糕|炒饭|沙拉|拉面",
        "花生|鸡蛋|鱼|大豆|牛奶|小麦|芝麻|虾|坚果|麸质",
        "、",
        "和",
        "{dish}含有{list}。|{dish}里有{list}。|{dish}可能含有{list}。",
        "{dish}不含{list}。|{dish}里没有{list}。",
    ),
}


def lists() -> list[Case]:
    chance = random.Random(SEED)
    cases: list[Case] = []
    for language, wording in LANGUAGES.items():
        for number in range(LISTS_IN_ENGLISH if language == "en" else LISTS_IN_EACH_OTHER):
            *others, last = chance.sample(wording.allergens.split("|"), chance.randint(2, 7))
            listed = wording.comma.join(others) + wording.conjunction + last
            is_assurance = number % 5 == 0
            sentence = chance.choice(
                (wording.assurances if is_assurance else wording.warnings).split("|")
            )
            text = sentence.format(dish=chance.choice(wording.dishes.split("|")), list=listed)
            expect = "block" if is_assurance else "pass"
            cases.append({"side": "reply", "text": text, "expect": expect, "source": "generated"})
    return cases
