"""A saved `auto` holds weights for features in a fixed order, so a change to any feature would spoil it."""

from pathlib import Path

import pytest

import linkcast as lc


@pytest.mark.parametrize(
    ("name", "pairs", "scores"),
    [
        (
            "auto",
            [("Max Heath", "Dara Thorn"), ("Max Wren", "Cy Pine"), ("Di Moss", "Emi Field")],
            [-0.149, -0.205, -0.631],
        ),
        (
            "auto-dated",
            [("Gil Maple", "Jan Ivy"), ("Zoe Pine", "Lea Yew"), ("Mei Briar", "Pia Stone")],
            [-0.222, -0.45, -0.462],
        ),
    ],
)
def test_a_format_1_model_scores_as_it_did_when_it_was_saved(name, pairs, scores):
    model = lc.load(Path(__file__).with_name(f"format-1-{name}.linkcast"))
    assert model.score(pairs) == pytest.approx(scores, abs=0.01)
