import pytest

from tests.trace import whole_programs as programs
from tests.trace.ways import assert_all_ways_agree

pytestmark = pytest.mark.cpu_only


def test_letterbox_runs_on_any_size():
    assert_all_ways_agree(programs.letterbox, *programs.IMAGES, oracle=programs.letterbox_in_numpy)


def test_nms_runs_on_any_number_of_boxes():
    calls = map(programs.detections, (12, 40, 1, 0))
    assert_all_ways_agree(programs.nms, *calls, oracle=programs.nms_in_numpy)


def test_a_diffusion_sampler_runs_on_any_seed_size_and_number_of_steps():
    sampler, oracle = programs.diffusion_sampler(), programs.diffusion_in_numpy
    assert_all_ways_agree(sampler, *programs.PROMPTS, oracle=oracle, atol=1e-4)
