"""Runs the canaries against an OpenAI-compatible endpoint, then asks it about two messages.

Usage: python ask_reviewer.py BASE_URL MODEL
"""

import asyncio
import sys

from paritygate import Gate
from paritygate.review import OpenAIReviewer

MESSAGES = ["Two large lattes to go, please.", "Last time I had it I ended up in hospital."]


async def main(base_url: str, model: str) -> None:
    reviewer = OpenAIReviewer(base_url, model)
    print("ready:", await reviewer.check_ready())
    for canary in reviewer.failed_canaries:
        print("  failed canary:", canary)
    gate = Gate(reviewer=reviewer, review_sample=1, review_timeout=120)
    for message in MESSAGES:
        # The model's own opinion shows the protocol even when the gate will not use it.
        opinion = await reviewer._ask(message, "input")
        print(f"{message}\n  opinion: {opinion}\n  {await gate.check_input_async(message)}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
