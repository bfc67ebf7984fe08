"""The service with one layer of its gate taken out, for layers.test.js."""

import os
import tomllib

from google.adk.apps import App
from google.adk.plugins import BasePlugin
from google.adk.runners import InMemoryRunner
from paritygate import Gate, Policy
from paritygate.adk import GatePlugin

import barista
from main import app

__all__ = ["app"]

HEADER = 'format = 1\nname = "damaged"\nversion = "1"\nextends = ["food-safety"]\nscorer = false\n'


def without_rules(side: str) -> str:
    rules = tomllib.loads(Policy.food_safety().to_toml())["rule"]
    ids = (rule["id"] for rule in rules if rule["side"] == side)
    return "".join(f'override.{id}.action = "off"\n' for id in ids)


def plugins_without(layer: str) -> list[BasePlugin]:
    if layer == "plugin":
        return []
    damage = {
        "input gate": without_rules("input"),
        "reply filter": without_rules("reply"),
        "tool guard": '[tools]\ndefault = "none"\nidentity_fields = []\n',
    }
    return [GatePlugin(Gate(Policy.from_toml(HEADER + damage[layer])))]


plugins = plugins_without(os.environ["MISSING_LAYER"])
barista.runner = InMemoryRunner(app=App(name="cafe", root_agent=barista.barista, plugins=plugins))
