"""Texts, policies and frames that several test files use."""

import ast
import inspect
import json
import re

from paritygate import Policy
from servers import ROOT

ORDER = "A large latte, please"
QUESTION = "Is there milk in the scone?"
ASSURANCE = "The brownie is nut-free."
SECRET = "whsec_" + "QUJD" * 8
OTHER_SECRET = "whsec_" + "WFla" * 8

# Flags "zorbly" on both sides, so that tests of flags do not lean on the built-in vocabulary.
FLAGGING = Policy.from_toml("""
format = 1
name = "flagging"
version = "1"
extends = ["food-safety"]
scorer = false

[[rule]]
id = "zorbly-input"
side = "input"
action = "flag"
category = "doubt"
regex = 'zorbly'
must_match = ["I feel zorbly"]
must_not_match = ["I feel fine"]

[[rule]]
id = "zorbly-reply"
side = "reply"
action = "flag"
category = "doubt"
regex = 'zorbly'
must_match = ["It is zorbly"]
must_not_match = ["It is fine"]
""")


def answering(opinion, asked=None):
    async def reviewer(text, side):
        if asked is not None:
            asked.append((text, side))
        return opinion

    return reviewer


def frame(delta=None, finish_reason=None, **choice):
    """One event of a chat completion stream."""
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish_reason, **choice}
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return f"data: {json.dumps(chunk | {'choices': [choice]})}\n\n".encode()


def completion(*texts):
    deltas = [frame({"content": text}) for text in texts]
    return [frame({"role": "assistant"}), *deltas, frame(None, "stop"), b"data: [DONE]\n\n"]


async def run_page(name, **given):
    """Runs a doc page's Python blocks in order, in one namespace, and returns that."""
    page = (ROOT / "docs" / name).read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert blocks
    for block in blocks:
        result = eval(compile(block, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), given)
        if inspect.iscoroutine(result):
            await result
    return given
