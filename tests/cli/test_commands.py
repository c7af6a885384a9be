import inspect
import json
import re
import shlex
from pathlib import Path

import anndata
import pandas as pd
import pytest

import genesieve as gs
from genesieve.cli.app import build
from genesieve.report.command import repeat_command

FILES = {"screen": "responses.csv", "pva": "responses.csv", "validate-screen": "responses.csv", "asca": "design.csv"}
MODEL = "genotype * diet"

# The flags, and the Python options that they stand for.
CASES = [
    ("screen", "", {}),
    ("screen", "--rule elbow --statistic lms --h 0.005", {"rule": "elbow", "statistic": "lms", "h": 0.005}),
    ("screen", "--level 0.1 --shuffles 49 --seed 4 --n-jobs -1", {"level": 0.1, "shuffles": 49, "seed": 4}),
    ("pva", "--n-genes 3 --cv 2 --stability 3 --shuffles 19", {"n_genes": 3, "cv": 2, "stability": 3, "shuffles": 19}),
    ("pva", "", {}),
    ("pva", "--rule noise-band --centre each-sample", {"rule": "noise-band", "centre": "each-sample"}),
    ("validate-screen", "--active 2,3 4 --resamples 5", {"active": (2, 3, 4), "resamples": 5}),
    ("asca", "", {}),
    ("asca", "--rule gamma --components 1 --scale unit", {"rule": "gamma", "components": 1, "scale": "unit"}),
    ("asca", "--rule shuffle-genes,box --level 0.02,0.04", {"rule": ("shuffle-genes", "box"), "level": (0.02, 0.04)}),
    ("asca", "--rule none,box --components diet=1", {"rule": (None, "box"), "components": {"diet": 1}}),
    ("asca", "--rule gamma,minas --level 0.1 --adjust 2", {"rule": ("gamma", gs.MinAS(adjust=2)), "level": 0.1}),
    ("asca", "--rule minas --adjust 1,3 --fit none,max", {"rule": (gs.MinAS(), gs.MinAS(adjust=3, fit="max"))}),
    (
        "asca",
        "--contrasts genotype --contrast diet=fish,genotype=wt --reference diet=ref",
        {"contrasts": ["genotype", "diet=fish,genotype=wt"], "reference": {"diet": "ref"}},
    ),
]


def assert_same_result(first, second):
    assert first.options == second.options
    assert first.summary() == second.summary()
    main = next(name for name in ("table", "runs", "truth") if hasattr(first, name))
    pd.testing.assert_frame_equal(getattr(first, main), getattr(second, main), check_exact=True)


def assert_repeats(run, result):
    run(repeat_command(result) + " --no-report --overwrite")
    assert_same_result(gs.load("repeated"), result)


@pytest.mark.parametrize(("job", "flags", "options"), CASES)
def test_flags_do_what_the_python_options_do_and_the_run_can_be_repeated(run, job, flags, options):
    model = [MODEL] if job == "asca" else []
    expected = getattr(gs, job.replace("-", "_"))("expression.csv", FILES[job], *model, **options)
    flags += f" --model '{MODEL}'" * bool(model)
    finished = run(f"{job} expression.csv {FILES[job]} {flags} -o out --no-report")
    assert_same_result(gs.load("out"), expected)
    assert expected.summary().splitlines()[0] in finished.out
    assert finished.err.count("Note: ") == len(finished.err.splitlines()) == len(expected.notes)
    assert_repeats(run, expected)


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("screen", gs.screen),
        ("pva", gs.pva),
        ("validate-screen", gs.validate_screen),
        ("asca", gs.asca),
        ("asca", gs.MinAS),
        ("study", gs.studies.run),
        ("simulate factorial", gs.simulate.factorial),
        ("simulate multiresponse", gs.simulate.multiresponse),
    ],
)
def test_help_has_every_python_option_and_examples_that_parse(run, command, function):
    text = run(f"{command} --help").out
    options = {
        name
        for name, given in inspect.signature(function).parameters.items()
        if given.kind == given.KEYWORD_ONLY or function is gs.MinAS
    }
    assert {"--" + name.replace("_", "-") for name in options} <= set(re.findall(r"│[ *]+(--[\w-]+)", text))
    examples = re.findall(r"^ +genesieve (.*)", re.sub(r"\\ *\n", "", text), re.MULTILINE)
    assert len(examples) > 1
    for example in examples:
        build().parse_args(shlex.split(example))


def test_a_selection_made_afterwards_is_repeated_too(run):
    screened = gs.screen("expression.csv", "responses.csv")
    for result in (screened.select("elbow"), screened.select("fdr", 0.01)):
        run(repeat_command(result) + " --no-report --overwrite")
        assert gs.load("repeated").selected == result.selected
        pd.testing.assert_series_equal(gs.load("repeated").table["q"], result.table["q"])


def test_workbooks_long_tables_maps_and_odd_names_are_read_and_repeated(run, mice):
    with pd.ExcelWriter("my book's.xlsx") as book:
        mice.design.to_excel(book, sheet_name="the design")
        mice.expression.to_excel(book, sheet_name="-log; $x")
    renamed = mice.responses.rename(index=lambda name: f"animal {name[::-1]}!").rename_axis("who")
    renamed.reset_index().melt("who", var_name="what", value_name="how much, %").to_csv("-long.csv", index=False)
    pd.DataFrame({"a": mice.responses.index, "b": renamed.index}).to_csv("map.csv", index=False)
    genes = mice.expression.columns
    pd.DataFrame({"id": genes, "symbol": genes.str.lower(), "other": "x"}).to_csv("genes.csv", index=False)
    run(
        """screen "my book's.xlsx" ./-long.csv --sheet='-log; $x' --samples rows --sample-map map.csv --no-report """
        """--responses-long 'who,what,"how much, %"' --annotation genes.csv --annotation-columns symbol -o out """
        """--covariates "my book's.xlsx" --covariates-sheet 'the design' --covariates-columns genotype"""
    )
    result, expected = gs.load("out"), gs.screen(mice.expression, mice.responses, covariates=mice.design[["genotype"]])
    assert result.selected == expected.selected
    assert list(result.table) == [*expected.table, "symbol"]
    assert_repeats(run, result)


def test_an_h5ad_file_serves_alone(run, mice):
    with pd.option_context("future.infer_string", False):  # anndata cannot yet write pandas 3's text
        plain = gs.datasets.nutrimouse()
        data = anndata.AnnData(obs=plain.design.join(plain.responses), var=plain.expression.T[[]])
        data.layers["log"] = plain.expression.to_numpy()
        data.write_h5ad("mice.h5ad")
    run(f"asca mice.h5ad --layer log --model '{MODEL}' -o a --no-report")
    assert gs.load("a").selected == gs.asca(mice.expression, mice.design, MODEL).selected
    acids = list(mice.responses)[:3]
    columns = f"--responses-columns {','.join(acids)} --covariates-columns genotype"
    run(f"pva mice.h5ad --layer log {columns} -o b --no-report")
    assert (
        gs.load("b").selected
        == gs.pva(mice.expression, mice.responses[acids], covariates=mice.design[["genotype"]]).selected
    )
    for folder in "ab":
        assert_repeats(run, gs.load(folder))


def test_simulated_files_are_the_simulators_and_can_be_analysed(run):
    run("simulate factorial --factors time=0h,2h,10h group=2 --genes 200 --noise 0.1 -o sim")
    expected = gs.simulate.factorial(factors={"time": ["0h", "2h", "10h"], "group": 2}, genes=200, noise=0.1)
    pd.testing.assert_frame_equal(gs.read("sim/expression.csv"), expected.expression, check_names=False)
    run("asca sim/expression.csv sim/design.csv --model 'time * group' -o out --no-report")
    truth = pd.read_csv("sim/truth.tsv", sep="\t")
    assert set(truth["gene"][truth["active"]]) == set(expected.active) <= set(gs.load("out").selected)
    assert_repeats(run, gs.load("sim"))


@pytest.mark.parametrize("flags", ["--genes 50 --structure blocks", "--background expression.csv --transform none"])
def test_simulated_responses_are_repeated_to_the_byte(run, flags):
    run(f"simulate multiresponse {flags} --active 2 --seed 5 -o sim --no-report")
    assert_repeats(run, gs.load("sim"))
    assert Path("sim/responses.csv").read_bytes() == Path("repeated/responses.csv").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        """power --sizes 2,3 --grid genes=100 noise=0.5,1 'factors={"dose": 2}'""",
        f"power --sizes 2 --expression expression.csv --design design.csv --model '{MODEL}'",
        "pva --quick --grid genes=60",
    ],
)
def test_a_study_is_saved_without_its_checkpoint_and_repeated(run, flags):
    run(f"study {flags} --repeats 1 --n-jobs 1 -o out --no-report")
    assert not list(Path().glob("*checkpoint*"))
    result = gs.load("out")
    assert len(pd.read_csv("out/runs.tsv", sep="\t")) == len(result.runs) > 0
    run(repeat_command(result) + " --n-jobs 1 --no-report")
    assert_same_result(gs.load("repeated"), result)


def test_the_demo_writes_a_folder_for_each_job(run):
    run("demo -o demo")
    for job in ("screen", "pva", "asca"):
        summary = json.loads(Path("demo", job, "summary.json").read_text())
        assert summary["job"] == job
        assert summary["n_selected"] > 0
        assert "report.html" in summary["files"]
    assert "--overwrite" in run("demo -o demo", status=2).err


def test_inspect_shows_the_match(run):
    assert "share 40 samples" in run("inspect expression.csv design.csv").out


def test_an_empty_selection_is_a_success(run, mice):
    mice.responses.sample(frac=1, random_state=1).set_axis(mice.responses.index).to_csv("shuffled.csv")
    assert "No gene" in run("pva expression.csv shuffled.csv -o out --no-report").out
    assert Path("out/selected.txt").read_bytes() == b""
