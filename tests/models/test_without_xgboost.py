"""XGBoost is an extra, which only training needs."""

import sys

import pytest
from toys import community

import linkcast as lc
from linkcast.api.model_sets import PAPER


def test_a_saved_model_opens_and_scores(tmp_path, monkeypatch):
    model = lc.fit(community(), "xgboost:trees=5")
    model.save(tmp_path / "m.linkcast")
    expected = model.predict(2)
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert lc.load(tmp_path / "m.linkcast").predict(2).equals(expected)
    assert lc.load(tmp_path / "m.linkcast", community(people=80)).predict(2).height


def test_training_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(lc.LinkcastError, match=r"pip install xgboost.*\.\[xgboost\]"):
        lc.fit(community(), "xgboost")


@pytest.mark.parametrize("labels", ["past", "same-period"])
def test_the_paper_s_row_gets_a_note(monkeypatch, labels):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    models = {name: PAPER[name] for name in ("xgboost", "adamic_adar")}
    result = lc.compare(lc.synthetic.collaborations(300), models, protocol="two-hop", labels=labels)
    assert list(result.failures) == ["xgboost"]
    assert "needs XGBoost. Run `pip install xgboost`" in result.failures["xgboost"]
