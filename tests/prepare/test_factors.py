import pandas as pd
import pytest

from genesieve import InputError
from genesieve.prepare import id_columns, id_factor

COLUMNS = ["group", "mouse id", "cage:rack"]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ("mouse id", ["mouse id"]),
        ("`mouse id`", ["mouse id"]),
        (" group : mouse id", ["group", "mouse id"]),
        ("group:`mouse id`", ["group", "mouse id"]),
        ("cage:rack", ["cage:rack"]),
        ("`cage:rack`:group", ["cage:rack", "group"]),
    ],
)
def test_ids_name_their_columns(ids, expected):
    assert id_columns(ids, COLUMNS, "subject") == expected


@pytest.mark.parametrize(("ids", "message"), [("group:mouse", "column for subject"), (["group"], "a column's name")])
def test_wrong_ids_are_refused(ids, message):
    with pytest.raises(InputError, match=message):
        id_columns(ids, COLUMNS, "subject")


def test_ids_that_restart_get_a_level_in_each_group():
    sheet = pd.DataFrame({"group": list("bbaaa"), "mouse": [10, 2, 10, 2, 10]})
    factor = id_factor(sheet, "group:mouse", "subject")
    assert factor.levels == ["a:2", "a:10", "b:2", "b:10"]
    assert factor.codes.tolist() == [3, 2, 1, 0, 1]
