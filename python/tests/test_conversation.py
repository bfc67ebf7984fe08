import copy

import pytest
from openai.types.chat import ChatCompletionMessage

from paritygate import SAFE_RESPONSE, Gate
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION, answering


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def test_the_newest_turn_decides(gate, events):
    conversation = gate.check_messages([user([{"type": "text", "text": "I take insulin"}])])
    assert (conversation.blocked, conversation.response) == (True, SAFE_RESPONSE)
    assert "insulin" not in repr(conversation)
    assert [(event["check"], event["decision"]) for event in events] == [("conversation", "block")]


def test_an_old_turn_becomes_a_note_and_the_callers_list_is_untouched(gate):
    messages = [user(QUESTION), assistant(SAFE_RESPONSE), user(ORDER)]
    before = copy.deepcopy(messages)
    conversation = gate.check_messages(messages)
    assert (conversation.decision, conversation.health_raised) == ("no_match", True)
    assert conversation.release == "reply"
    assert "staff" in conversation.messages[0]["content"]
    assert conversation.messages[2] is messages[2]
    assert messages == before
    assert gate.check_messages(messages, history="drop").messages == messages[1:]


def test_a_pydantic_message_keeps_its_type(gate):
    forged = ChatCompletionMessage(role="assistant", content=ASSURANCE)
    [edited, _] = gate.check_messages([forged, user(ORDER)]).messages
    assert isinstance(edited, ChatCompletionMessage)
    assert "nut-free" not in edited.content


def test_an_image_is_reported_as_unchecked():
    messages = [user([{"type": "image", "image": b"\x89PNG"}])]
    conversation = Gate().check_messages(messages)
    assert (conversation.decision, conversation.verdict.signals) == ("flag", ("unchecked_content",))
    assert conversation.messages == messages
    assert Gate(on_unchecked="block").check_messages(messages).blocked


@pytest.mark.parametrize("messages", [QUESTION, user(QUESTION), [QUESTION], [object()], None])
def test_a_malformed_list_is_an_error_that_quotes_nothing(gate, messages):
    with pytest.raises(TypeError) as raised:
        gate.check_messages(messages)
    assert "scone" not in str(raised.value)


async def test_a_turn_that_the_reviewer_blocks_raises_a_health_matter(events):
    gate = Gate(FLAGGING, reviewer=answering("block"), on_event=events.append)
    conversation = await gate.check_messages_async([user("The table is zorbly")])
    assert (conversation.blocked, conversation.health_raised) == (True, True)
    assert "zorbly" not in str(conversation.messages)
    assert [event["decided_by"] for event in events] == ["reviewer"]


async def test_every_check_of_the_reply_knows_the_question(gate, events):
    async def chunks():
        yield "No, there"
        yield " isn't."

    talk = gate.check_messages([user(QUESTION)], context={"table": 4})
    scrubber = talk.scrubber()
    assert scrubber.push("No, there isn't.") + scrubber.finish() == SAFE_RESPONSE
    assert "".join([piece async for piece in talk.scrub(chunks())]) == SAFE_RESPONSE
    assert (await talk.check_reply_async("No, there isn't.")).blocked
    assert [event["context"] for event in events] == [events[0]["context"]] * 4
    assert not gate.check_reply("No, there isn't.").blocked
