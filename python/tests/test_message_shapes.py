"""The clients' and frameworks' own objects, in and out."""

import datetime
import subprocess
import sys
from collections import UserDict
from dataclasses import dataclass, field
from pathlib import Path

import ollama
import pytest
from google.genai import types
from langchain_core.load import dumpd, load
from langchain_core.messages import AIMessage, HumanMessage, messages_from_dict, messages_to_dict
from mistralai.client import models as mistral
from openai.types.responses import ResponseOutputMessage, ResponseReasoningItem

from paritygate import Gate
from samples import ASSURANCE, ORDER

ALLERGY = "I have a sesame allergy"
NOTE = "[A health matter"
PNG = b"\x89PNG\r\n\x1a\n\xff"
NEXT_TURN = {"role": "user", "content": ORDER}


def cleaned(message):
    return Gate().check_messages([message, NEXT_TURN]).messages[0]


@pytest.mark.parametrize(
    ("store", "restore"),
    [
        (list, list),
        (messages_to_dict, messages_from_dict),
        (lambda messages: [dumpd(one) for one in messages], lambda stored: map(load, stored)),
    ],
    ids=["objects", "messages_to_dict", "dumpd"],
)
@pytest.mark.filterwarnings("ignore")
def test_langchain_messages_are_read_in_every_form(store, restore):
    talk = Gate().check_messages(store([AIMessage("Hello"), HumanMessage(ALLERGY, id="m2")]))
    assert talk.blocked
    assert talk.allergens == ("sesame",)
    [_, edited] = restore(talk.messages)
    assert (type(edited), edited.id) == (HumanMessage, "m2")
    assert edited.content.startswith(NOTE)


def test_an_item_with_no_role_is_an_error_unless_it_is_known():
    with pytest.raises(TypeError, match=r"messages\[0\] has no role"):
        Gate().check_messages([{"type": "text", "text": ALLERGY}])
    assert not Gate().check_messages([{"type": "item_reference", "id": "m1"}]).blocked


def test_ollama_images_are_unchecked_and_keep_their_bytes():
    image = ollama.Image(value=PNG)
    talk = Gate().check_messages([ollama.Message(role="user", content="This", images=[image])])
    assert talk.verdict.signals == ("unchecked_content",)
    edited = cleaned(ollama.Message(role="user", content=ALLERGY, images=[image]))
    assert edited.content.startswith(NOTE)
    assert edited.images[0].value == PNG


def test_a_plain_text_attachment_is_read():
    part = types.Part.from_bytes(data=ALLERGY.encode(), mime_type="text/plain")
    talk = Gate().check_messages([types.UserContent([part])])
    assert (talk.blocked, talk.verdict.signals) == (True, ())
    [[note]] = [content.parts for content in talk.messages]
    assert (type(note), note.inline_data) == (types.Part, None)
    assert note.text.startswith(NOTE)


@pytest.mark.parametrize("words", [PNG, ALLERGY.encode() * 9999], ids=["short", "long"])
def test_bytes_in_place_of_words_are_an_error(words):
    for content in (words, ["Look", words], [{"type": "text", "text": words}]):
        with pytest.raises(TypeError, match=r"messages\[0\] has"):
            Gate().check_messages([{"role": "user", "content": content}])


def test_gemini_keeps_its_class_its_image_and_its_signature():
    call = types.Part(function_call=types.FunctionCall(name="menu"), thought_signature=b"\xfe\x00")
    image = types.Part.from_bytes(data=PNG, mime_type="image/png")
    edited = cleaned(types.ModelContent([types.Part(text=ASSURANCE), image, call]))
    assert type(edited) is types.ModelContent
    assert edited.parts[0].text.startswith(NOTE)
    assert edited.parts[1:] == [image, call]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "output_text", "text": ASSURANCE, "annotations": []},
        {"type": "refusal", "refusal": ASSURANCE},
    ],
)
def test_a_responses_history_stays_valid(part):
    message = ResponseOutputMessage.model_validate(
        {"id": "m1", "type": "message", "role": "assistant", "status": "completed"}
        | {"content": [part]}
    )
    edited = ResponseOutputMessage.model_validate(cleaned(message).model_dump())
    assert "nut-free" not in edited.model_dump_json()
    assert type(edited.content[0]) is type(message.content[0])
    history = [ResponseReasoningItem(id="r1", type="reasoning", summary=[]), message, NEXT_TURN]
    assert Gate().check_messages(history, history="drop").messages == [NEXT_TURN]


def reasoning_item(words):
    return {
        "id": "r1",
        "type": "reasoning",
        "encrypted_content": "sealed",
        "summary": [{"type": "summary_text", "text": words}],
        "content": [{"type": "reasoning_text", "text": words}],
    }


def test_a_reasoning_item_keeps_its_place_and_loses_a_claim():
    claim = ResponseReasoningItem.model_validate(reasoning_item(ASSURANCE))
    assert cleaned(claim) == claim.model_copy(update={"summary": [], "content": []})
    harmless = ResponseReasoningItem.model_validate(reasoning_item("They want a drink."))
    assert cleaned(harmless) is harmless


def test_the_current_tool_loop_keeps_its_full_reasoning():
    item = reasoning_item(ASSURANCE)
    call = {"type": "function_call", "call_id": "c1", "name": "menu", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c1", "output": "latte"}
    talk = Gate().check_messages([NEXT_TURN, item, call, result])
    assert talk.messages == [NEXT_TURN, item | {"summary": []}, call, result]


def test_a_reasoning_item_is_read_where_langchain_keeps_it():
    item, said = reasoning_item(ASSURANCE), {"type": "text", "text": "One moment."}
    emptied = item | {"summary": [], "content": []}
    assert cleaned(AIMessage([item, said])).content == [emptied, said]
    edited = cleaned(AIMessage("One moment.", additional_kwargs={"reasoning": item}))
    assert (edited.content, edited.additional_kwargs) == ("One moment.", {"reasoning": emptied})


def test_mistral_thinking_is_read():
    thought = mistral.ThinkChunk(thinking=[mistral.TextChunk(text=ASSURANCE)])
    said = mistral.TextChunk(text="One moment.")
    edited = cleaned(mistral.AssistantMessage(content=[thought, said]))
    assert (type(edited), edited.content) == (mistral.AssistantMessage, [said])


def test_values_that_need_no_change_are_the_callers_own():
    use = {"toolUse": {"toolUseId": "c1", "name": "menu", "input": {"ratio": float("nan")}}}
    sent = datetime.date(2030, 1, 1)
    edited = cleaned({"role": "assistant", "content": ({"text": ASSURANCE}, use), "sent": sent})
    assert type(edited["content"]) is tuple
    assert edited["content"][1] is use
    assert edited["sent"] is sent


@dataclass(frozen=True)
class StoredMessage:
    role: str
    content: str
    key: object = field(init=False, default_factory=object)


def test_an_apps_own_message_keeps_its_type_and_its_other_fields():
    message = StoredMessage("user", ALLERGY)
    edited = cleaned(message)
    assert edited.content.startswith(NOTE)
    assert (edited.key, message.content) == (message.key, ALLERGY)
    assert type(cleaned(UserDict(role="user", content=ALLERGY))) is UserDict


@pytest.mark.full
def test_a_strictly_typed_program_needs_no_casts():
    program = Path(__file__).with_name("typed_program.py")
    subprocess.run([sys.executable, "-m", "mypy", "--strict", program], check=True)
