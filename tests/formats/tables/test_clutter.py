import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.core.spans import blank_out
from emoflow.formats.tables.clutter import find_clutter

WROTE = "On Sat, 14 Mar 2026 at 09:12, Lee <lee@example.org> wrote:"


def heard(text):
    return " ".join(blank_out(text, find_clutter(text)).split())


@pytest.mark.parametrize(
    "text",
    [
        "<p>It <b>broke</b></p>",
        "<html><style>p {color: red}</style><!-- x --><body>It<br/>broke</body></html>",
        f"It broke\n\n{WROTE}\n> Is it fine?\n>> Yes",
        f"{WROTE}\n> Is it fine?\n\nIt broke",
        f"It broke\n{WROTE}\nIs it fine?",
        "It broke\nOn Sat, 14 Mar 2026 at 09:12, Lee\n<lee@example.org> wrote:\nIs it fine?",
        "It broke\n-----Original Message-----\nIs it fine?",
        "It broke\nFrom: Lee\nSent: Saturday\nIs it fine?",
        "<blockquote>Is <blockquote>it</blockquote> fine?</blockquote>It broke",
        '<div>It broke</div><div class="gmail_quote">Is it fine?</div>',
        "It broke\n-- \nAna, who loves her job!",
        "It broke\n\nKind regards,\nAna Ruiz\nHead of Joy | +44 7700 900000",
        "It broke<br><br>Thanks,<br>Ana",
        "It broke\nSent from my phone",
    ],
)
def test_only_the_writers_words_are_heard(text):
    assert heard(text) == "It broke"


@pytest.mark.parametrize(
    "text",
    [
        "Hi\nThanks, but it still fails!\nI am furious.",
        "Fixed\nThanks!",
        "Hello\nThanks\nit is broken again",
        "Best deal ever\n- it broke",
        "a < b and c > d, <3",
        "Late again\n>:(",
        "On Monday your agent wrote:\nthat it was sent",
        "> Only a forwarded complaint",
    ],
)
def test_words_that_look_like_clutter_stay(text):
    assert find_clutter(text) == ()


@given(
    st.lists(
        st.sampled_from(
            [
                "<p>",
                "</blockquote>",
                "<blockquote>",
                "<style>",
                "</style>",
                "\n",
                "> ",
                "word ",
                "--",
                WROTE,
                "Thanks,",
            ]
        )
    )
)
def test_ranges_are_in_order_and_inside_the_text(parts):
    text = "".join(parts)
    bounds = [0, *(bound for span in find_clutter(text) for bound in span), len(text)]
    assert bounds == sorted(bounds)


def test_the_model_never_sees_it_and_the_text_never_changes(model):
    plain = "You lost my parcel & lied again!"
    mail = f"<p>You lost my <b>parcel</b> &amp; lied again!</p>\n{WROTE}\n> What a wonderful day!"
    rows = [{"ticket": 1, "body": plain}, {"ticket": 2, "body": mail}]
    stored = [emoflow.to_record(found) for found in emoflow.read(rows)]
    first, second = model.analyze(map(emoflow.from_record, stored))
    assert second.utterances[0].text == mail
    assert first.utterances[0].confidence == second.utterances[0].confidence
    assert second.triplets[0].span.end < mail.index("</p>")
