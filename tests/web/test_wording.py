import pytest

from emoflow.web.wording import for_page

CONTROLS = {"--text-column": "Text column", "--date-order": "Date order"}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "no text; give --text-column one of 'a', '--b'",
            "no text; set “Text column” to one of 'a', '--b'",
        ),
        ("unclear; pass --date-order dmy or --date-order mdy", "unclear; set “Date order”"),
        ("too large; split it, or use `emoflow analyze`", "too large; split it"),
        ("it was cut off; raise --max-tokens", "it was cut off; ask for help"),
        ("line 3: a quote is open; close it", "line 3: a quote is open; close it"),
    ],
)
def test_a_page_names_its_own_controls_and_no_flag(message, expected):
    assert for_page(message, CONTROLS, "ask for help") == expected
