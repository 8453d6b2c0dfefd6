"""The keywords that type checkers know are those that a call takes."""

import pytest

import eagerops as eo
from eagerops import generation
from eagerops.generation._options import Options, checks_of
from eagerops.generation._whisper.options import WhisperOptions

DECLARED = generation.GenerateOptions.__annotations__


def test_each_option_is_declared():
    # The overloads of `generate` declare these two, which decide the type of its result.
    by_overloads = {"return_dict_in_generate", "return_segments"}
    assert checks_of(WhisperOptions).keys() - DECLARED.keys() == by_overloads


def test_all_else_that_is_declared_is_a_model_input(llama):
    others = DECLARED.keys() - checks_of(WhisperOptions).keys()
    assert {name for name in others if "TensorLike" not in str(DECLARED[name])} == {"use_cache"}
    assert llama.generate([[3]], use_cache=True).tolist() == llama.generate([[3]]).tolist()


def test_export_refuses_the_options_that_it_does_not_declare(llama):
    left_out = checks_of(Options).keys() - generation.ExportOptions.__annotations__.keys()
    assert left_out
    for name in left_out:
        with pytest.raises(eo.Error, match=name):
            llama.export(**{name: 2})
