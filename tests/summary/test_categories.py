import pytest

import emoflow
from emoflow.summary.categories import Category, parse_categories
from tests.paths import ROOT
from tests.summary.tickets import chat

THEMES = """
"Delivery" = ["my order has not arrived", "the package is delayed"]
"Café" = ["the coffee is cold"]
"""


def sizes(summary):
    return [
        (t["name"] if t["is_category"] else None, t["conversations"]) for t in summary["themes"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_causes_go_into_categories_and_the_rest_is_clustered(summary, results, saved, encoding):
    themes = saved(THEMES.replace("\n", "\r\n").encode(encoding), "themes.toml")
    found = summary(results, "--role", "customer", "--themes", themes)
    assert sizes(found) == [("Delivery", 3), (None, 1), ("Café", 0)]


def test_a_firms_own_term_matches_word_for_word():
    causes = ("My parcel is late, the page says E41", "My parcel is late, the page says E410")
    analyses = [emoflow.from_record(chat(words, words)) for words in causes]
    themes = {"Customs": ["e41"], "Delivery": ["the parcel is late"]}
    found = emoflow.summarize(analyses, role="customer", themes=themes)
    assert {theme["name"]: theme["quote"] for theme in found["themes"]} == {
        "Customs": causes[0],
        "Delivery": causes[1],
    }


def test_one_phrase_needs_no_list():
    assert parse_categories('Late = "it is late"') == (Category("Late", ("it is late",)),)


def test_the_example_file_is_valid():
    assert len(parse_categories((ROOT / "examples" / "themes.toml").read_text())) == 9


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("# nothing yet", "no category"),
        ("Late delivery: it is late", "line 1"),
        ("Late = []", "'Late' has no list"),
        ("[Late]\nphrases = ['it is late']", "'Late' has no list"),
        ("Late = ['it is late', 3]", "3 in place of a phrase"),
        ("Late = ['a']\nlate = ['b']", "given twice"),
        (f"Late = {['late'] * 101}", "at most 100"),
    ],
)
def test_a_bad_file_is_refused_with_its_name(cli, results, saved, content, hint):
    result = cli("summarize", results, "--themes", saved(content, "themes.toml"))
    assert (result.status, "themes.toml" in result.err, hint in result.err) == (1, True, True)


def test_the_output_never_replaces_the_themes_file(cli, results, saved):
    themes = saved(THEMES, "themes.toml")
    assert cli("summarize", results, "--themes", themes, "-o", themes, "--format", "csv").status
    assert themes.read_bytes() == THEMES.encode()
