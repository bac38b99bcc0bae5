"""Each figure that a recipe or a page quotes is compared with its row in the paper's own table."""

import re
import tomllib

import pytest

from tests.paths import RECIPES, ROOT

# The rows of each table in the paper's order, by their recipes. "-" is a row that has none.
TABLE_1 = """- - SHARK M3HG GPT-5 NUS-Emo sft grpo dapo zero-rl-t zero-rl-ta zero-rl-tv zero-rl-tav
ecflow""".split()
TABLE_2 = "NUS-Emo M3HG sft grpo dapo ecflow".split()
TABLE_6 = "ecflow grpo no-shift no-stable no-core no-segment".split()
TABLE_7 = "sft sft-direct sft-free".split()


def rows(shared, paper, start, end, width):
    """Each line between `start` and `end` that has `width` figures, as percentages."""
    text = (shared / "papers" / f"{paper}.txt").read_text(encoding="utf-8")
    lines = text.partition(start)[2].partition(end)[0].splitlines()
    found = [list(map(float, re.findall(r"\d+\.\d{2,4}", line))) for line in lines]
    scale = 100 if paper == "two-step" else 1
    return [[round(scale * figure, 2) for figure in row] for row in found if len(row) == width]


def quoted_by(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))["paper"]


@pytest.fixture
def table_1(shared):
    found = rows(shared, "ecflow", "Dataset\tMethod\tModality", "Table 1:", 8)
    halves = {"ecf": found[:14], "mecad": found[14:]}
    return {corpus: dict(zip(TABLE_1, half, strict=True)) for corpus, half in halves.items()}


def test_the_reasoners_recipes_and_page(shared, table_1):
    averages = {corpus: {k: row[6:] for k, row in own.items()} for corpus, own in table_1.items()}
    for names, start, end in ((TABLE_6, "Table 6:", "Table 7:"), (TABLE_7, "Table 7:", "## H")):
        for name, row in zip(names, rows(shared, "ecflow", start, end, 8), strict=True):
            averages["ecf"][name], averages["mecad"][name] = row[:2], row[4:6]
    page = (ROOT / "docs" / "reasoner.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([\w-]+)\.toml`.*? \| ([\d.]+) \| ([\d.]+) \|", page, re.M)
    for column, corpus in enumerate(("ecf", "mecad"), 1):
        recipes = {p.stem: quoted_by(p) for p in (RECIPES / "reasoner" / corpus).glob("*.toml")}
        assert len(recipes) == 14
        assert recipes == {
            name: dict(zip(("weighted_f1_6", "weighted_f1_4"), averages[corpus][name], strict=True))
            for name in recipes
        }
        on_page = {row[0]: float(row[column]) for row in listed if row[0] in recipes}
        assert on_page == {name: averages[corpus][name][0] for name in recipes}


def test_the_results_page(shared, table_1, benchmark_module):
    table_2 = dict(zip(TABLE_2, rows(shared, "ecflow", "Table 2:", "## 6", 3), strict=True))
    row_names = {
        "ECFlow, 7B": "ecflow",
        "ECFlow, 7B, RL only": "zero-rl-t",
        "GPT-5, zero-shot": "GPT-5",
    }
    for system, quoted in benchmark_module("results_page").QUOTED.items():
        name = row_names.get(system, system)
        assert list(quoted.table_1) == table_1["ecf"][name]
        assert list(quoted.table_2) == table_2.get(name, [])


def test_the_two_step_recipes_and_page(shared):
    table_2 = [row[0] for row in rows(shared, "two-step", "Metric\tScore\tRanking", "Table 2:", 1)]
    ((dev_strict, _),) = rows(shared, "two-step", "Table 2:", "Table 3:", 2)
    table_4 = rows(shared, "two-step", "Input Context.", "Table 4:", 4)[-1]
    # The text of the paper has two rows of table 5 on each line, with the exact matches first.
    lengths, bases = rows(shared, "two-step", "Sequence Length\tEM", "Table 5:", 4)
    expected = {
        "utterance-unweighted": {"emotion_f1": table_4[0]},
        "utterance": {"emotion_f1": table_4[1]},
        "unweighted": {"emotion_f1": table_4[2]},
        "512-tokens": {"span_exact_match": lengths[1]},
        "past": {"span_exact_match": bases[0]},
        "past-no-squad": {"span_exact_match": bases[1]},
    }
    assert {p.stem: quoted_by(p) for p in (RECIPES / "twostep").glob("*.toml")} == expected
    on_dev = {
        "span_strict_f1": dev_strict,
        "emotion_f1": table_4[3],
        "span_exact_match": lengths[0],
    }
    keys = ("strict", "proportional", "strict_micro", "proportional_micro")
    on_test = {f"test_span_{key}_f1": value for key, value in zip(keys, table_2, strict=True)}
    assert quoted_by(RECIPES / "twostep.toml") == on_dev | on_test

    page = (ROOT / "docs" / "twostep.md").read_text(encoding="utf-8")
    for name, figures in expected.items():
        assert re.search(rf"^\| `{name}\.toml` .* \| {max(figures.values()):g} \|$", page, re.M)
    assert f"| spans, strict | {table_2[0]} | {table_2[2]} |" in page
    assert f"| spans, proportional | {table_2[1]} | {table_2[3]} |" in page
