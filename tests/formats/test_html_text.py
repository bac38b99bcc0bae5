import pytest

from emoflow import InputError
from emoflow.formats.html_text import html_to_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("a < b &amp; I <3 it", "a < b & I <3 it"),
        ("<p>It <b>bro</b>ke\n again</p><p>&nbsp;</p>Why?<br>Ana", "It broke again\nWhy?\nAna"),
        ("<html><head><title>T</title><style>p {}</style></head><body>Hi<!-- x --></body>", "Hi"),
        ('<meta charset="latin-1"><div style="display: none">Preview</div>Café', "Café"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ("<pre>one\ntwo</pre>", "one\ntwo"),
        ("No<blockquote><p>Fine?</p>Lee</blockquote>Never", "No\n> Fine?\n> Lee\nNever"),
        ('No<div class="gmail_quote">Fine?</div>', "No\n> Fine?"),
        ('<at id="0">Ana</at> no <emoji id="angry" alt="😠"></emoji><img alt="logo">', "Ana no 😠"),
        ('<systemEventMessage/><attachment id="1"></attachment>', ""),
        ("<html><body>One</body></html><p>Two</p>", "One\nTwo"),
    ],
)
def test_the_text_is_what_a_person_sees(html, text):
    assert html_to_text(html) == text


def test_deep_markup_is_read_whole_or_refused():
    assert html_to_text("<div>" * 900 + "deep" + "</div>" * 900 + "after") == "deep\nafter"
    with pytest.raises(InputError, match="nested over 1,000 levels"):
        html_to_text("<b>" * 60_000 + "</i>" * 60_000)
