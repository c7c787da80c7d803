import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

from precofact import PrecofactError
from precofact.schema.records import check_row
from precofact.schema.texts import TextRecord, own_name

ASKED, FOUND, ANSWER = "My order is 4417. Where is it?", "It left on Monday.", "It has left."
CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"n": 9}'}}


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **others):
    return {"role": "assistant", "content": content} | others


def read(messages, **others):
    return check_row(TextRecord.model_validate, {"messages": messages} | others, 1)


def sources(record):
    return dict(zip(map(own_name, record.evidence), record.documents, strict=True))


SHAPES = {
    "chat": [
        user(ASKED),
        assistant(None, tool_calls=[CALL]),
        {"role": "tool", "tool_call_id": "c1", "content": FOUND},
        ChatCompletionMessage(role="assistant", content=ANSWER),
    ],
    "responses": [
        user([{"type": "input_text", "text": ASKED}]),
        {"type": "function_call", "call_id": "c1", "id": "x", "name": "track", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": FOUND},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "It is lost."}]},
        assistant([{"type": "output_text", "text": ANSWER}], type="message"),
    ],
    "anthropic": [
        user(ASKED),
        assistant(
            [
                {"type": "text", "text": "Let me look."},
                {"type": "tool_use", "id": "c1", "name": "track", "input": {}},
            ]
        ),
        user(
            [
                {
                    "type": "tool_result",
                    "tool_use_id": "c1",
                    "content": [{"type": "text", "text": FOUND}],
                }
            ]
        ),
        assistant(
            [
                {"type": "thinking", "thinking": "It is lost."},
                {"type": "text", "text": "It has "},
                {"type": "text", "text": "left.", "citations": [{"cited_text": FOUND}]},
            ]
        ),
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_record(shape):
    record = read(SHAPES[shape])
    assert (record.text, record.prompt) == (ANSWER, ASKED)
    assert sources(record) == {
        "message 3 (tool track)": FOUND,
        "message 1 (user)": "My order is 4417.",
    }
    assert TextRecord.model_validate(record.to_row()) == record


def test_the_assistant_supports_nothing_and_only_explains():
    record = read(
        [
            {"role": "system", "content": "Can dogs board? Yes, on deck."},
            user("When did it open?"),
            assistant("It opened in 1987."),
            user("Are you sure?"),
            assistant("Yes, in 1987."),
            user("It opened in 1987. Thanks."),
        ],
        evidence="It opened in 1991.",
    )
    assert record.text == "Yes, in 1987."
    assert record.documents == ("It opened in 1991.", "Can dogs board? Yes, on deck.")
    assert record.prompt == (
        "User: When did it open?\nAssistant: It opened in 1987.\nUser: Are you sure?"
    )


@pytest.mark.parametrize(
    ("said", "stated"),
    [
        ("Why did it close in 1987?", ""),
        ("why did it close in 1987", ""),
        ("did it close in 1987 🙂", ""),
        ("did it close in 1987? thanks.", "thanks."),
        ("It closed in 1987, didn't it?!", ""),
        ('Is it true that "it closed in 1987?"', ""),
        ("Did Dr. Ames close it in 1987 for $2.5 million?", ""),
        ("Did it close in 1987\nor in 1991?", ""),
        ("Is it open? I am Zoë. Is it far? I am 33!", "I am Zoë. I am 33!"),
        ("Name: Zoë\nOrder: 4417\n\nWhere is it?", "Name: Zoë\nOrder: 4417"),
        ("I used a.example/b?c=1 today. is it down", "I used a.example/b?c=1 today."),
        ('Sum this up:\n{"looms": 40}', 'Sum this up:\n{"looms": 40}'),
    ],
)
def test_what_a_user_only_asks_is_no_evidence(said, stated):
    assert "".join(read([user(said), assistant("Yes.")]).documents) == stated


def test_a_short_reply_to_a_question_needs_no_full_stop():
    opening = [assistant("How can I help?"), user("is order 12 lost")]
    asked = [*opening, assistant("Which order was it?")]
    assert read([*asked, user("it was 4417"), assistant("Yes.")]).documents == ("it was 4417",)
    assert not read([*asked, user("why did you lose the last one"), assistant("Sorry.")]).documents


def test_attachments_are_whole_and_what_cannot_be_read_is_listed():
    notes = {"type": "document", "title": "faq.txt", "source": {"type": "text", "data": "Dogs? No"}}
    picture = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    hit = {"type": "search_result", "source": "a.md", "content": [{"type": "text", "text": "A."}]}
    searched = {"type": "file_search_call", "results": [{"filename": "b.pdf", "text": "B."}]}
    rows = {"role": "tool", "content": [{"type": "ferry", "fare": 5}]}
    assert sources(read([user([notes, picture, hit]), searched, rows, assistant("No.")])) == {
        "faq.txt": "Dogs? No",
        "message 1 (image, not read)": "",
        "a.md": "A.",
        "b.pdf": "B.",
        "message 3 (tool)": '[{"type": "ferry", "fare": 5}]',
    }


def test_beside_a_text_messages_are_only_carried():
    assert read(7, text="It is old.").to_row()["messages"] == 7


@pytest.mark.parametrize(
    ("messages", "error"),
    [
        ("Hello", "must be a list of messages"),
        ([user("Hi")], "no message has the role 'assistant'"),
        (["Hi"], "message 1: must be an object"),
        ([user("Hi"), {"content": "a"}], "message 2: field 'role': is missing"),
        ([{"role": "robot", "content": "a"}], "message 1: field 'role': must be user"),
        ([{"role": "user"}], "message 1: field 'content': is missing"),
        ([{"role": "tool", "text": "a"}], "message 1: field 'content': is missing"),
        ([user(7)], "message 1: field 'content': must be text"),
        ([user([{"type": "text"}])], "message 1: field 'content', part 1: field 'text': is miss"),
        ([user("\ud800")], "message 1: field 'content': holds half of a surrogate"),
        ([assistant("A."), assistant(None, tool_calls=[CALL])], "message 2: .* has no text"),
        ([assistant("a" * 100_001)], "message 1: .* the limit is 100,000"),
        ([*[user("a" * 1_000_001)] * 2, assistant("A.")], "has .* the limit is 2,000,000"),
        ([user("a")] * 10_001, "has 10,001 messages"),
    ],
)
def test_a_bad_message_is_named(messages, error):
    with pytest.raises(PrecofactError, match=f"record 1: field 'messages': {error}"):
        read(messages)


_WORDS = "user assistant tool text tool_result document function_call_output file_search_call"
_KEYS = "role type content text source output results tool_calls name retrieval_context"
_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(_WORDS.split()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(_KEYS.split()), inner),
    max_leaves=12,
)


@given(_JSON, _JSON)
def test_any_json_is_read_or_refused(message, content):
    for messages in ([message, assistant("A.")], [user(content), assistant("A.")]):
        try:
            assert read(messages).text == "A."
        except PrecofactError as error:
            assert "field '" in str(error)
