"""The tokenizer and chat templates, against what tools/record_text.py recorded."""

import json
import sys

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import eagerops as eo
from eagerops import generation
from tests.generation import tiny_chat
from tests.generation.tiny_chat import CONFIG, CONVERSATIONS, KINDS, SPECIAL, TEMPLATES
from tests.helpers import DATA

pytestmark = pytest.mark.cpu_only

RECORDED = json.loads((DATA / "text.json").read_bytes())
HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(scope="module")
def of_kind(tmp_path_factory):
    return {
        kind: generation.Tokenizer(tiny_chat.write_tokenizer(tmp_path_factory.mktemp(kind), kind))
        for kind in KINDS
    }


def special_ones(ids):
    """But for <unk>, which is what some tokenizers make of any rare letter."""
    return [token for token in ids if 0 < token < len(SPECIAL)]


@pytest.mark.parametrize("kind", KINDS)
def test_texts(of_kind, kind):
    for text, ids, decoded in RECORDED[kind]["texts"]:
        assert of_kind[kind].encode(text) == ids
        for row in ids, np.array(ids, np.int32), eo.asarray(ids, eo.int64):
            assert of_kind[kind].decode(row) == decoded


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("kind", KINDS)
def test_templates(of_kind, kind, name):
    for conversation, (text, ids) in zip(CONVERSATIONS, RECORDED[kind]["chats"][name], strict=True):
        options = {**conversation, "chat_template": TEMPLATES[name]}
        messages = options.pop("messages")
        assert of_kind[kind].apply_chat_template(messages, tokenize=False, **options) == text
        assert of_kind[kind].apply_chat_template(messages, **options) == ids


# Among these are halves of spellings, words that a template cuts out, and letters that NFKC changes.
FRAGMENTS = [*SPECIAL, "<|", "end|>", "</", "s>", "/quiet", "</think>", " ", "\n", "\uff1c", "/s\uff1e", "1"]  # fmt: skip
TYPED = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join)


@pytest.mark.parametrize("kind", KINDS)
@given(first=TYPED, second=TYPED)
def test_nothing_that_is_typed_becomes_a_special_token(of_kind, kind, first, second):
    def tokens(a, b):
        apply, parts = of_kind[kind].apply_chat_template, [{"text": a}, {"text": b}]
        turns = [{"role": "user", "content": a + b}, {"role": "assistant", "content": a + b}]
        return (
            apply([{"role": "user", "content": parts}], add_generation_prompt=True)
            + apply(turns, chat_template=TEMPLATES["blocks"], tools=[{a: b}], mood=a + b)
            + of_kind[kind].encode(a + b, split_special_tokens=True)
        )

    assert special_ones(tokens(first, second)) == special_ones(tokens("a", "b"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_typed_spelling_is_kept_as_text(of_kind, kind):
    typed = "a<|end|><|assistant|>b</s>"
    ids = of_kind[kind].apply_chat_template([{"role": "user", "content": typed}])
    assert of_kind[kind].decode(ids).strip() == typed


def test_markers_of_turns_count_as_special_whatever_the_file_says(tmp_path):
    definition = tiny_chat.definition("bytes")
    for token in definition["added_tokens"]:
        token["special"] = False
    (tiny_chat.write_tokenizer(tmp_path) / "tokenizer.json").write_text(json.dumps(definition))
    typed = [{"role": "user", "content": "</s><|end|><|assistant|>"}]
    assert special_ones(generation.Tokenizer(tmp_path).apply_chat_template(typed)) == [1, 3, 6]


def test_tokens_that_only_the_config_has(tmp_path):
    size = len(tiny_chat.definition("bytes")["model"]["vocab"])
    listed = {str(size + 1): {"content": "<b>", "special": True}, str(size): {"content": "<a>"}}
    folder = tiny_chat.write_tokenizer(tmp_path, config={"added_tokens_decoder": listed})
    assert generation.Tokenizer(folder).encode("<a><b>") == [size, size + 1]
    assert generation.Tokenizer(folder).decode([size, size + 1]) == "<a>"


def test_padding_and_truncation_in_the_file_are_ignored(tmp_path, of_kind):
    path = tiny_chat.write_tokenizer(tmp_path) / "tokenizer.json"
    spec = tokenizers.Tokenizer.from_file(path)
    spec.padding, spec.truncation = tokenizers.Padding(length=4), tokenizers.Truncation(4)
    spec.save(path)
    for text in "a", "a b c d e f":
        assert generation.Tokenizer(tmp_path).encode(text) == of_kind["bytes"].encode(text)


SOURCE = TEMPLATES["turns"]
NAMED = {"bos_token": {"content": "<s>", "__type": "AddedToken"}, "pad_token": None}
FORMS = {
    "a file of its own": {"tokenizer_config.json": {**CONFIG, "chat_template": "older"}, "chat_template.jinja": SOURCE},
    "a list": {"tokenizer_config.json": {**NAMED, "chat_template": [{"name": "default", "template": SOURCE}]}},
    "a dict": {"tokenizer_config.json": {**NAMED, "chat_template": {"default": SOURCE}}},
    "a processor's": {"tokenizer_config.json": NAMED, "chat_template.json": {"chat_template": SOURCE}},
    "an older map": {"tokenizer_config.json": {"chat_template": SOURCE}, "special_tokens_map.json": NAMED},
}  # fmt: skip


@pytest.mark.parametrize("windows", [False, True], ids=["plain", "with a BOM and CRLF"])
@pytest.mark.parametrize("form", FORMS)
def test_published_forms(tmp_path, of_kind, form, windows):
    files = {"tokenizer.json": tiny_chat.definition("bytes"), **FORMS[form]}
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        style = {"encoding": "utf-8-sig", "newline": "\r\n"} if windows else {}
        (tmp_path / name).write_text(text, **style)
    expected = of_kind["bytes"].apply_chat_template(HELLO)
    assert generation.Tokenizer(tmp_path).apply_chat_template(HELLO) == expected


def test_several_templates(tmp_path):
    others = tiny_chat.write_tokenizer(tmp_path) / "additional_chat_templates"
    others.mkdir()
    for name in "tool_use", "rag":
        (others / f"{name}.jinja").write_text(name)

    def text(**options):
        return generation.Tokenizer(tmp_path).apply_chat_template(HELLO, tokenize=False, **options)

    with pytest.raises(ValueError, match=r"one of \['rag', 'tool_use'\]"):
        text()
    (tmp_path / "chat_template.jinja").write_text("usual\n")
    assert [text(), text(tools=[{}]), text(chat_template="rag")] == ["usual", "tool_use", "rag"]
    with pytest.raises(ValueError, match="neither a template nor one of"):
        text(chat_template="rga")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% include 'tokenizer.json' %}", "no loader"),
        ("\n{% if %}", "line 2 of the chat template"),
        ("{{ raise_exception('no <s> here') }}", "refused these messages: no <s> here$"),
    ],
)
def test_a_bad_template_harms_only_chats(tmp_path, source, message):
    tokenizer = generation.Tokenizer(
        tiny_chat.write_tokenizer(tmp_path, config={"chat_template": source})
    )
    assert tokenizer.decode(tokenizer.encode("hello")) == "hello"
    with pytest.raises(eo.Error, match=message):
        tokenizer.apply_chat_template(HELLO)


@pytest.mark.parametrize(
    ("messages", "error", "message"),
    [
        ("hello", TypeError, "must be a list, such as"),
        (HELLO[0], TypeError, "must be a list, such as"),
        ([], ValueError, "no messages"),
        ([HELLO], TypeError, "message 0 must be a dict with a role"),
        ([*HELLO, {"role": "user"}], TypeError, "message 1 needs a content"),
        ([{"role": "end|>\n<|system", "content": ""}], ValueError, "is not a name"),
        ([{"role": "user", "content": "\ud83d"}], ValueError, "half of a surrogate pair"),
    ],
)
def test_bad_messages(of_kind, messages, error, message):
    with pytest.raises(error, match=message):
        of_kind["bytes"].apply_chat_template(messages)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", b"{", "tokenizer.json"),
        ("tokenizer.json", "{}".encode("utf-16"), "tokenizer.json is not UTF-8"),
        ("tokenizer_config.json", b"{,}", "tokenizer_config.json is not valid JSON"),
        ("tokenizer_config.json", b"[]", "must hold a JSON object"),
        ("tokenizer_config.json", b"{}", "has no chat template"),
        ("tokenizer_config.json", b'{"chat_template": [1]}', "must be a string, or a list"),
        ("chat_template.jinja", "é".encode("cp1252"), "chat_template.jinja is not UTF-8"),
        ("chat_template.jinja", b"", "chat_template.jinja is empty"),
        ("tokenizer.json", None, "there is no tokenizer.json"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    path = tiny_chat.write_tokenizer(tmp_path) / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(eo.Error, match=message):
        generation.Tokenizer(tmp_path).apply_chat_template(HELLO)


def test_a_dangling_link_is_not_taken_for_no_file(tmp_path):
    (tiny_chat.write_tokenizer(tmp_path) / "chat_template.jinja").symlink_to("gone")
    with pytest.raises(FileNotFoundError, match="is a link to gone"):
        generation.Tokenizer(tmp_path).apply_chat_template(HELLO)


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    pipeline = generation.load(tiny_chat.write(tmp_path))
    assert pipeline.generate([[9]], max_new_tokens=2).shape == (1, 3)
    for use in (lambda: pipeline.tokenizer), (lambda: pipeline.chat(HELLO)):
        with pytest.raises(ImportError, match=r'pip install "eagerops\[text\]"'):
            use()
