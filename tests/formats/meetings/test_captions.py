import pytest

from emoflow import InputError


def vtt(*cues):
    blocks = (f"00:{i:02}.250 --> 00:{i + 1:02}.000\n{text}" for i, text in enumerate(cues))
    return "WEBVTT\n\n" + "\n\n".join(blocks)


def srt(*cues):
    blocks = (
        f"{i + 1}\n00:00:{i:02},250 --> 00:00:{i + 1:02},000\n{t}" for i, t in enumerate(cues)
    )
    return "\n\n".join(blocks)


@pytest.mark.parametrize("form", [vtt, srt])
@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (
            ["<v Ana>I think</v>", "<v Ben>Yes.</v>", "<v Ana>it\nbroke.</v>"],
            ["Ana|I think it broke.", "Ben|Yes."],
        ),
        (
            ["<v.loud Ana>Hi.</v> <v Ben &amp; Cy>Hi <i>you</i>.", "Who?"],
            ["Ana|Hi.", "Ben & Cy|Hi you.", "None|Who?"],
        ),
        (
            ["ana b: One thing: it", "ana b: broke.", "Ben: Oh."],
            ["ana b|One thing: it broke.", "Ben|Oh."],
        ),
        (
            ["Ana: Hi.", "It broke.", "Rule one: wait.", "Ben: Oh.", "No."],
            ["Ana|Hi.", "Ana|It broke.", "Ana|Rule one: wait.", "Ben|Oh.", "Ben|No."],
        ),
        (
            ["Ana: Hi.", "Ana: So.", "Who?", "Ben: Me."],
            ["Ana|Hi.", "Ana|So.", "None|Who?", "Ben|Me."],
        ),
        (["- Is it\n- No", "Listen: stop."], ["None|Is it", "None|No Listen: stop."]),
        (["ANA: Hi.\nBEN: Hello.", ">> Who?"], ["ANA|Hi.", "BEN|Hello.", "None|Who?"]),
        (["[SPEAKER_00]: Ask Dr.", "[SPEAKER_00]: Wu."], ["SPEAKER_00|Ask Dr. Wu."]),
        (["[MUSIC]", "{\\an8}a &lt;b&gt; <script>."], ["None|a <b> <script>."]),
        (["it<00:00:00.500><c> broke</c>", "it broke", "it broke\nagain"], ["None|it broke again"]),
    ],
)
def test_speakers_and_sentences(said, form, cues, expected):
    assert said(form(*cues)) == [expected]


@pytest.mark.parametrize("form", [vtt, srt])
def test_a_sentence_keeps_its_times(parsed, form):
    (utterance,) = parsed(form("Ana: It", "Ana: broke."))[0].utterances
    assert (utterance.start_s, utterance.end_s) == (0.25, 2)


def test_a_long_pause_ends_a_sentence(said):
    assert said(vtt("<v Ana>so") + "\n\n01:00.000 --> 01:01.000\n<v Ana>yes") == [
        ["Ana|so", "Ana|yes"]
    ]


def test_srt_with_too_few_or_too_many_blank_lines(said):
    content = srt("Ana: One.", "Ben: 2")
    assert (
        said(content.replace("\n\n", "\n")) == said(content.replace("\n", "\n\n")) == said(content)
    )


@pytest.mark.parametrize(
    "content",
    [vtt("a.", "b.").replace("00:02.000", "soon"), srt("a.", "b.").replace("00:00:02,000", "soon")],
)
def test_a_broken_cue_is_refused_not_dropped(said, content):
    with pytest.raises(InputError, match=r"only 1 of its 2 cues|not valid"):
        said(content)


def test_text_outside_a_cue_is_reported(said, caplog):
    assert said(vtt("Hi.\n\nstray") + "\n\nNOTE fine") == [["None|Hi."]]
    assert "paragraphs outside any cue: 1" in caplog.text


def sbv(*cues):
    return "".join(f"0:00:0{n}.000,0:00:0{n + 1}.000\n{cue}\n\n" for n, cue in enumerate(cues))


@pytest.mark.parametrize("form", [vtt, srt, sbv])
@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["a b c d", "b c d e f", "e f g"], ["None|a b c d e f g"]),
        (["we\xa0lost", "we lost\nit"], ["None|we\xa0lost it"]),
        (["No", "No way."], ["None|No No way."]),
        (["Let it go."] * 4, ["None|Let it go."] * 4),
        (["we lost", "we lost\nthe final", "the final\nagain"], ["None|we lost the final again"]),
        (["a\nb", "a\nb\nc", "b\nc\nd", "c\nd\nd"], ["None|a b c d d"]),
        (["we", "we lost", "we lost it\nall", "all night"], ["None|we lost it all night"]),
        (["<v Ana>We lost", "<v Ana>We lost\nit.", "<v Ben>it."], ["Ana|We lost it.", "Ben|it."]),
        (["No.", "No.", "No."], ["None|No."] * 3),
    ],
)
def test_rolling_captions_are_read_once(said, form, cues, expected):
    assert said(form(*cues)) == [expected]


@pytest.mark.parametrize("number", ["2\n", ""])
def test_a_spoken_number_is_not_the_next_cues_number(said, number):
    cues = f"1\n00:00:01,000 --> 00:00:02,000\n42\n\n{number}00:00:08,000 --> 00:00:09,000\nYes."
    assert said(cues) == [["None|42", "None|Yes."]]
