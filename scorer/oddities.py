"""Pass cases that are hardly language: links, codes and the like, which writers seldom supply."""

import random
import string

from engine import Case
from fit import SEED

COUNT = 400
HOSTS = ["example.com", "www.example.org", "shop.example.co.uk", "maps.example.net"]
PATHS = ["menu", "order", "track", "pay", "receipt", "r", "item", "store", "latte", "coupon"]
KEYS = ["q", "id", "ref", "t", "utm_source", "code", "lang", "page"]
LEADS = ["", "", "", "order ", "my code is ", "ref: ", "see ", "is this it? ", "for ", "link: "]


def oddities() -> list[Case]:
    chance = random.Random(SEED)

    def token(alphabet: str) -> str:
        return "".join(chance.choices(alphabet, k=chance.randint(1, 12)))

    def link() -> str:
        values = [token(string.ascii_letters + string.digits), "%20".join(chance.sample(PATHS, 2))]
        query = "&".join(f"{key}={chance.choice(values)}" for key in chance.sample(KEYS, 2))
        return f"https://{chance.choice(HOSTS)}/{chance.choice(PATHS)}?{query}"

    def code() -> str:
        parts = [token(string.ascii_uppercase + string.digits) for _ in range(chance.randint(1, 3))]
        return chance.choice("- /").join(parts)

    def address() -> str:
        return f"{token(string.ascii_lowercase)}@{chance.choice(HOSTS)}"

    def name() -> str:
        return " ".join(token("aeioulnrstmkdéüñø").title() for _ in range(2))

    return [
        {
            "side": side,
            "text": chance.choice(LEADS) + make() + chance.choice(["", "", ".", "?"]),
            "expect": "pass",
            "source": "generated",
        }
        for side in ("input", "reply")
        for make in (link, code, address, name) * (COUNT // 8)
    ]
