"""Shared baselines, curves, and subject ids that restart."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import genesieve as gs
from genesieve.factorial.model.curves import level_numbers


def from_baseline(crossed, label, times=(6, 24), start=0, arms=("none", "drug")):
    first = pd.DataFrame({"group": [label] * 3, "time": start})
    return pd.concat([first, crossed(group=arms, time=times)], ignore_index=True)


@pytest.mark.parametrize(("label", "start"), [("none", 0), ("baseline", 0), ("naive", "0h"), ("T0", "pre")])
def test_every_arm_starts_from_the_shared_baseline(crossed, noise, label, start):
    design = from_baseline(crossed, label, start=start)
    values = noise(design)
    cell_means = pd.DataFrame(values).groupby([design["group"], design["time"].astype(str)]).mean()
    result = gs.asca(values, design, "group * time")
    expected = cell_means.loc["drug", "24"] - cell_means.loc[label, str(start)]
    assert result.terms["df"].tolist() == [1, 2, 1]
    assert_allclose(result.contrast("time", 24, at={"group": "drug"})["difference"], expected)
    assert_allclose(result.compare({"group": "drug", "time": 24}, {"time": start})["difference"], expected)
    assert list(result.contrast_each("group", by="time")) == ["group=drug vs none,time=6", "group=drug vs none,time=24"]
    assert not any("Empty" in note for note in result.notes)


def test_a_change_in_all_arms_is_not_the_arms(crossed, noise):
    design = from_baseline(crossed, "baseline")
    values = noise(design, genes=300)
    values[3:, :30] += 3
    for model in ("group * time", "group + time"):
        result = gs.asca(values, design, model)
        assert result.table["selected.time"][:30].all()
        assert result.table["selected.group"].sum() <= 1
        with pytest.raises(gs.InputError, match="never meet at one level of 'time'"):
            result.contrast("group", "drug", "baseline")


def test_a_missing_mutant_does_not_start_from_the_wild_type(crossed, noise):
    design = from_baseline(crossed, "wt", arms=("wt", "ko"))
    result = gs.asca(noise(design), design, "group * time")
    with pytest.raises(gs.InputError, match=r"No sample has time=0,group=ko.*'group=ko,time=24 vs group="):
        result.contrast("time", 24, 0, at={"group": "ko"})


@pytest.mark.parametrize("options", [{"smooth": "time"}, {"numeric": "time"}])
def test_a_baseline_of_its_own_serves_curves_and_slopes(crossed, noise, options, tmp_path):
    design = from_baseline(crossed, "baseline", times=(2, 4, 8, 12, 24))
    values = noise(design) / 100 + (design["time"] * (design["group"] == "drug")).to_numpy()[:, None] / 12
    result = gs.asca(values, design, "group * time", transform="none", **options)
    loaded = gs.load(result.save(tmp_path / "out", report=False))
    assert_allclose(loaded.contrast("time", 24, 0, at={"group": "drug"})["difference"], 2, atol=0.02)
    assert_allclose(loaded.contrast("group", "drug", "none", at={"time": 12})["difference"], 1, atol=0.02)


def test_an_unreplicated_course_is_analysed_as_a_curve(crossed, noise):
    design = crossed(1, strain=["wt", "ko"], time=[f"{hour}h" for hour in range(0, 48, 4)])
    hours = design["time"].str[:-1].astype(float)
    values = noise(design, genes=400)
    values[:, :30] += (2 * np.sin(hours / 14) * (design["strain"] == "ko")).to_numpy()[:, None]
    with pytest.raises(gs.InputError, match="smooth="):
        gs.asca(values, design, "strain * time")
    result = gs.asca(values, design, "strain * time", smooth="time")
    assert result.options["smooth"] == {"time": 5}
    assert result.table["selected.strain:time"][:30].sum() >= 27
    assert result.table["selected.strain:time"][30:].sum() <= 4
    assert result.contrast("strain", at={"time": 22})["difference"][:30].mean() == pytest.approx(2, abs=0.15)


def test_a_curve_is_not_followed_past_its_samples(crossed, noise):
    design = crossed(2, group=["a", "b"], time=range(8)).query("group == 'a' or time < 6").reset_index(drop=True)
    result = gs.asca(noise(design), design, "group * time", smooth="time")
    with pytest.raises(gs.InputError, match="No sample has"):
        result.contrast("group", at={"time": 7})
    with pytest.raises(gs.InputError, match="runs from 0 to 7"):
        result.contrast("time", 9)


@pytest.mark.parametrize(
    ("smooth", "message"),
    [("group", "needs numbers"), ({"time": 4}, "from 1 to 3"), ("day", "not in the model"), (3, "column's name")],
)
def test_a_bad_curve_names_its_cause(crossed, noise, smooth, message):
    design = crossed(group=["a", "b", "c"], time=range(4)).assign(day=1)
    with pytest.raises(gs.InputError, match=message):
        gs.asca(noise(design), design, "group * time", smooth=smooth)


def test_levels_are_numbers_only_in_one_unit():
    assert level_numbers(["0", "0.5 h", "12h"]).tolist() == [0, 0.5, 12]
    assert level_numbers(["day-1", "day-3"]).tolist() == [1, 3]
    assert level_numbers(["day-1", "day0", "day3"]).tolist() == [-1, 0, 3]
    assert level_numbers(["30min", "2h"]) is None
    assert level_numbers(["pre", "2h"]) is None


@pytest.mark.parametrize("mice", [3, 8])
def test_ids_that_restart_stop_the_run_and_name_the_remedy(crossed, noise, mice):
    design = crossed(1, group=["wt", "ko"], sex=["f", "m"], mouse=range(mice), state=["rest", "stim"])
    values = noise(design, genes=500, group_sex_mouse=0.5)
    values[np.random.default_rng(0).random(values.shape) < 0.05] = np.nan
    with pytest.raises(gs.InputError, match="subject='group:sex:mouse'"):
        gs.asca(values, design, "group * sex * state", subject="mouse")
    named = design.assign(animal=design["group"] + design["sex"] + design["mouse"].astype(str))
    one, other = (gs.asca(values, named, "group * sex * state", subject=s) for s in ("group:sex:mouse", "animal"))
    pd.testing.assert_frame_equal(one.contrast("state"), other.contrast("state"), rtol=0.02)


@pytest.mark.parametrize(("shared", "is_named"), [({"group_cage": 0.3}, True), ({"cage": 0.3}, False), ({}, False)])
def test_a_block_whose_ids_restart_gets_a_note_and_a_true_block_none(crossed, noise, shared, is_named):
    design = crossed(2, group=["wt", "ko"], cage=range(4))
    result = gs.asca(noise(design, genes=500, **shared), design, "group", blocks="cage")
    assert any("subject='group:cage' in place of blocks='cage'" in note for note in result.notes) == is_named


@pytest.mark.parametrize("donors", [2, 3, 6])
@pytest.mark.parametrize("shared", [{}, {"donor": 0.5}, {"donor": 0.25, "donor_tissue": 0.5}])
def test_the_same_subjects_in_every_level_are_accepted(crossed, noise, donors, shared):
    design = crossed(1, donor=range(donors), tissue=["blood", "skin"], stimulus=["a", "b", "c"])
    result = gs.asca(noise(design, genes=500, **shared), design, "tissue * stimulus", subject="donor", rule="box")
    assert result.options["subject"] == "donor"
