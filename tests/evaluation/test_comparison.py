import json

from tests.paths import LABELLED


def records(count):
    first = json.loads(LABELLED.read_text().splitlines()[0])
    return [first | {"id": str(n)} for n in range(count)]


def with_hits(hits, count=60):
    """Right on the conversations in `hits`, and silent on the others."""
    return [r if n in hits else r | {"triplets": []} for n, r in enumerate(records(count))]


def compared(cli, saved, a, b, *flags):
    sides = zip((records(60), a, b), ("gold", "a", "b"), strict=True)
    return cli("evaluate", *(saved(json.dumps(side), name) for side, name in sides), *flags)


def test_pairing_finds_a_gain_that_the_two_intervals_hide(cli, saved):
    result = json.loads(
        compared(cli, saved, with_hits(range(30)), with_hits(range(37)), "--json").out
    )
    gap = result["differences"]["pair_f1"]
    assert gap["difference"] == round(100 * (74 / 97 - 60 / 90), 2)
    assert result["b"]["intervals"]["pair_f1"][0] < result["a"]["intervals"]["pair_f1"][1]
    assert 0 < gap["interval"][0] < gap["difference"] < gap["interval"][1]
    assert gap["p"] < 0.01


def test_as_good_on_other_conversations_is_no_difference(cli, saved):
    result = compared(cli, saved, with_hits(range(30)), with_hits(range(30, 60)), "--json")
    gap = json.loads(result.out)["differences"]["pair_f1"]
    assert gap["difference"] == 0
    assert gap["interval"][0] < -10
    assert gap["p"] > 0.8


def test_the_table_and_the_files(cli, saved, tmp_path):
    same = with_hits(range(30))
    assert "+0.00 to +0.00  1.000" in compared(cli, saved, same, same).out
    assert compared(cli, saved, same, same, "-o", tmp_path / "s.json").out == ""
    assert set(json.loads((tmp_path / "s.json").read_text())) == {"a", "b", "differences"}
    assert compared(cli, saved, same, same, "-o", tmp_path / "s.html").status == 2
    assert "among the inputs" in compared(cli, saved, same, same, "-o", tmp_path / "b").err
