"""Chats, stop strings and schemas."""

import json
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from eagerops import generation
from tests.generation import tiny_chat
from tests.generation.tiny_chat import END
from tests.helpers import DATA, ROOT
from tests.pretrained import exported

RECORDED = json.loads((DATA / "text.json").read_bytes())
HELLO = [{"role": "user", "content": "hello"}]
SCHEMA = {
    "type": "object",
    "properties": {
        "the é": {"type": "string", "maxLength": 5},
        "size": {"type": "integer", "minimum": -3, "maximum": 400},
        "tags": {"type": "array", "items": {"enum": ["😀", "<|end|>", None]}, "maxItems": 3},
    },
    "required": ["the é", "size", "tags"],
    "additionalProperties": False,
}


@pytest.fixture(scope="module")
def of_kind(tmp_path_factory, request):
    return {
        kind: generation.load(
            tiny_chat.write(tmp_path_factory.mktemp(kind), kind), request.config.option.device
        )
        for kind in ("bytes", "pieces")
    }


@pytest.fixture
def llm(of_kind):
    return of_kind["bytes"]


class Script:
    """A logits processor that has the model write these tokens, and then end."""

    def __init__(self, tokens):
        self.tokens, self.steps = tokens, 0

    def __call__(self, ids, logits):
        self.steps += 1
        return generation.force_tokens(logits, [*self.tokens, END][self.steps - 1])


def saying(llm, text, **options):
    return [*llm.stream_chat(HELLO, logits_processor=Script(llm.tokenizer.encode(text)), **options)]


@pytest.mark.parametrize("options", [{}, {"do_sample": True, "seed": 3}, {"num_beams": 3}], ids=str)
def test_a_reply_is_the_text_of_generate(llm, options):
    prompt = llm.tokenizer.apply_chat_template(HELLO, add_generation_prompt=True)
    options = {**options, "max_new_tokens": 30, "forced_eos_token_id": END}
    expected = llm.tokenizer.decode(llm.generate([prompt], **options)[0, len(prompt) :])
    assert len(expected) > 10
    assert llm.chat(HELLO, **options) == expected


LETTERS = st.text("ab é😀\n\ufffd", max_size=12)


@pytest.mark.parametrize("kind", ["bytes", "pieces"])
@given(text=LETTERS, stops=st.lists(st.text("ab é😀\n", min_size=1, max_size=3), max_size=3))
def test_pieces_add_up_to_the_text_before_the_first_stop(of_kind, kind, text, stops):
    llm, text = of_kind[kind], "hello" + text
    pieces = saying(llm, text, stop_strings=stops)
    assert all(pieces)
    # Of stop strings that overlap, the one that ends first is seen first.
    found = [(text.find(stop) + len(stop), text.find(stop)) for stop in stops if stop in text]
    assert "".join(pieces) in ({text[:start] for _, start in found} or {text})
    assert not any(stop in "".join(pieces) for stop in stops)


def test_text_is_held_only_while_it_may_be_a_stop(llm):
    assert saying(llm, "a-b--c---d", stop_strings="---") == ["a", "-b", "--c"]
    assert saying(llm, "a--", stop_strings="---") == ["a", "--"]
    assert saying(llm, "hello", stop_strings=["ll", "el"]) == ["h"]


def test_a_stop_string_may_spell_a_special_token(llm):
    assert saying(llm, "a<|user|>b") == ["a", "b"]
    assert saying(llm, "a<|user|>b", stop_strings=["<|user|>"]) == ["a"]
    assert saying(llm, "a<|user|>b<|user|>c", stop_strings=["<|user|>c"]) == ["a", "b"]


def test_a_stop_string_does_not_reach_into_the_prompt(llm):
    assert "".join(saying(llm, "\na", stop_strings=[">\n", "\n\n"])) == "\na"


@pytest.mark.parametrize("kind", ["bytes", "pieces"])
def test_a_character_that_the_limit_cuts_is_left_out(of_kind, kind):
    length = len(of_kind[kind].tokenizer.encode("aé😀"))
    assert saying(of_kind[kind], "aé😀", max_new_tokens=length - 1) == ["a", "é"]


def test_a_stray_byte_does_not_end_a_reply(of_kind):
    llm = of_kind["pieces"]
    digit, *_, stray = llm.tokenizer.encode("1é")[1:]
    script = Script([digit, stray, *llm.tokenizer.encode("the the")])
    assert llm.chat(HELLO, logits_processor=script) == "1\ufffd the the"


def test_no_step_runs_after_a_stop_or_before_it_is_asked_for(llm):
    script = Script(llm.tokenizer.encode("a.b.c.d"))
    pieces = llm.stream_chat(HELLO, logits_processor=script, stop_strings="b")
    assert (next(pieces), script.steps) == ("a", 1)
    assert ([*pieces], script.steps) == (["."], 3)


def test_only_a_limit_that_nobody_chose_warns(llm):
    assert len(llm.chat(HELLO, max_new_tokens=40, suppress_tokens=[END])) > 20
    with pytest.warns(UserWarning, match="cut at 1024 tokens; pass max_new_tokens"):
        llm.chat(HELLO, suppress_tokens=[END])


def test_that_limit_stays_inside_the_context(tmp_path):
    (tiny_chat.write(tmp_path) / "config.json").write_text('{"max_position_embeddings": 20}')
    with pytest.warns(UserWarning, match="cut at 12 tokens; the model's context is full"):
        generation.load(tmp_path).chat(HELLO, suppress_tokens=[END])


def test_stop_strings_in_the_models_defaults(tmp_path):
    llm = generation.load(tiny_chat.write(tmp_path, defaults={"stop_strings": ["b"]}))
    assert saying(llm, "abc") == ["a"]
    assert saying(llm, "abc", stop_strings=None) == ["a", "b", "c"]


def test_a_templates_token_is_not_taken_for_padding(llm):
    options = {"max_new_tokens": 8, "eos_token_id": 2}
    assert llm.chat(HELLO, pad_token_id=END, **options) == llm.chat(
        HELLO, pad_token_id=0, **options
    )


def test_options_for_the_template(llm):
    source, seen = "{{ tools[0].name }}{{ mood }}", []

    def watch(ids, logits):
        seen.append(llm.tokenizer.decode(ids[0]))
        return logits

    options = {"tools": [{"name": "saw"}], "chat_template_kwargs": {"mood": "!"}}
    llm.chat(HELLO, chat_template=source, logits_processor=watch, max_new_tokens=1, **options)
    assert seen == ["saw!"]


def test_a_pipeline_of_loaded_models_is_given_a_tokenizer(llm, tmp_path):
    own = generation.Pipeline(
        eo.load(tiny_chat.write(tmp_path) / "model.onnx"), defaults=llm.defaults
    )
    with pytest.raises(eo.UnsupportedError, match=r"generation\.Tokenizer\(folder\)"):
        own.chat(HELLO)
    own.tokenizer = generation.Tokenizer(tmp_path)
    assert own.chat(HELLO, max_new_tokens=9) == llm.chat(HELLO, max_new_tokens=9)


@pytest.mark.parametrize("case", RECORDED["stops"], ids=lambda case: str(case["stop_strings"]))
def test_generate_stops_where_transformers_does(llm, case):
    script, stops = Script(case["script"]), case["stop_strings"]
    ids = llm.generate([case["prompt"]], logits_processor=script, stop_strings=stops)
    assert ids.tolist() == [case["prompt"] + [*case["script"], END][: case["count"]]]


def test_generate_stops_at_a_character_of_several_tokens(llm):
    ids = llm.generate(
        [[40]], logits_processor=Script(llm.tokenizer.encode("é😀b")), stop_strings="😀"
    )
    assert llm.tokenizer.decode(ids[0, 1:]) == "é😀"


def test_each_row_stops_by_itself(llm):
    prompts, options = (
        [[40], [50], [60]],
        {"stop_strings": [*"abcdefghijklm"], "max_new_tokens": 60},
    )
    alone = [llm.generate([prompt], **options)[0].tolist() for prompt in prompts]
    assert len({*map(len, alone)}) == 3
    longest = max(map(len, alone))
    assert llm.generate(prompts, **options).tolist() == [
        x + [END] * (longest - len(x)) for x in alone
    ]


@pytest.mark.parametrize("kind", ["bytes", "pieces"])
def test_a_babbling_model_meets_a_schema(of_kind, kind):
    searches = [{}, {"num_beams": 4}, *({"do_sample": True, "seed": n} for n in range(6))]
    replies = {
        of_kind[kind].chat(HELLO, json_schema=SCHEMA, stop_strings="\n", **x) for x in searches
    }
    assert len(replies) > 5
    for reply in replies:
        jsonschema.validate(json.loads(reply), SCHEMA)


def test_each_row_of_a_batch_meets_a_schema(llm):
    options = {"do_sample": True, "seed": 0, "num_return_sequences": 2, "max_new_tokens": 200}
    for row in llm.generate([[40], [50]], json_schema=json.dumps(SCHEMA), **options):
        jsonschema.validate(json.loads(llm.tokenizer.decode(row[1:])), SCHEMA)


def test_a_schema_rules_out_nothing_that_meets_it(llm):
    text = json.dumps(
        {"the é": 'a"\\😀', "size": -3, "tags": ["<|end|>", None]}, ensure_ascii=False
    )
    tokens = iter(llm.tokenizer.encode(text, split_special_tokens=True))

    def nudge(ids, logits):
        logits[0, next(tokens, END)] += 1000
        return logits

    assert llm.chat(HELLO, json_schema=SCHEMA, logits_processor=nudge) == text


def test_json_that_is_cut_short_is_not_silent(llm):
    with pytest.raises(
        ValueError, match=r"""cut at 4 tokens, before it met json_schema.* is '\{"the"""
    ):
        llm.chat(HELLO, json_schema=SCHEMA, max_new_tokens=4)
    with pytest.raises(ValueError, match="the stop string ',' cut the JSON short"):
        [*llm.stream_chat(HELLO, json_schema=SCHEMA, stop_strings=",")]
    for call in llm.generate, llm.stream:
        with pytest.warns(UserWarning, match=r"the length limit ended rows \[0\]"):
            [*call([[40]], json_schema=SCHEMA, max_new_tokens=4)]
    assert llm.chat(HELLO, json_schema={"const": 7}, max_new_tokens=1) == "7"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"stop_strings": [""]}, ValueError, "empty string"),
        ({"stop_strings": [1]}, TypeError, "must be strings"),
        ({"json_schema": "{"}, ValueError, "not valid JSON"),
        ({"json_schema": [1]}, TypeError, "must be a dict"),
        ({"json_schema": {"type": "thing"}}, ValueError, "cannot be used.*thing"),
        ({"json_schema": {"type": "array", "uniqueItems": True}}, ValueError, "uniqueItems"),
        ({"json_schema": {"type": "integer", "minimum": 2, "maximum": 1}}, ValueError, "cannot be used"),
        ({"json_schema": {}, "eos_token_id": None}, ValueError, "needs an eos_token_id"),
        ({"num_beams": 2}, NotImplementedError, "beams"),
        ({"do_sample": True, "num_return_sequences": 2}, NotImplementedError, "one text"),
        ({"max_new_token": 2}, TypeError, "did you mean 'max_new_tokens'"),
    ],
)  # fmt: skip
def test_bad_options_are_refused_before_the_first_piece(llm, options, error, message):
    with pytest.raises(error, match=message) as raised:
        llm.stream_chat(HELLO, **options)
    assert isinstance(raised.value, eo.Error)


def test_the_terminal_example(llm, tmp_path):
    command = [
        ROOT / "examples/chat.py",
        tiny_chat.write(tmp_path / "a model"),
        "--max-new-tokens=6",
    ]
    typed = b"hello\n\nand\n"
    printed = subprocess.check_output([sys.executable, "-Xutf8", *command], input=typed).decode()
    first = llm.chat(HELLO, max_new_tokens=6)
    later = [*HELLO, {"role": "assistant", "content": first}, {"role": "user", "content": "and"}]
    assert printed == f"> {first}\n> > {llm.chat(later, max_new_tokens=6)}\n> \n"


@pytest.fixture(scope="module")
def smollm2(request):
    return generation.load(exported("smollm2"), request.config.option.device)


@pytest.mark.models
@pytest.mark.parametrize("case", RECORDED["smollm2"], ids=lambda case: str(case["options"]))
def test_smollm2(smollm2, case):
    messages, options = case["messages"], case["options"]
    prompt = smollm2.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
    assert smollm2.generate([prompt], **options).tolist() == [case["ids"]]
    expected = case["text"].partition(options.get("stop_strings", "\0")[0])[0]
    assert smollm2.chat(messages, **options) == expected


@pytest.mark.models
def test_smollm2_meets_a_schema(smollm2):
    jsonschema.validate(json.loads(smollm2.chat(HELLO, json_schema=SCHEMA)), SCHEMA)
