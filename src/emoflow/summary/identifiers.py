"""Finding e-mails, links, handles, long numbers and postal addresses by their form."""

import re
from collections.abc import Iterator

from emoflow.core.spans import Span

_MIN_NUMBER_DIGITS = 4
_MIN_CODE_CHARS, _MIN_CODE_DIGITS = 5, 2

_TOKEN = re.compile(r"\S+")
_EMAIL_OR_LINK = re.compile(r"[@＠]|://|^\W*www\.|\w\.[a-z]{2,}/\w|[^\W_]_\w*\d", re.IGNORECASE)
# As people say or disguise one: "kim dot lee at example dot com", "kim [at] example.com".
_SPELLED_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}(?: (?:dot|underscore|dash) \w{1,64}){0,4}"
    r"(?: at (?=[\w-]+ dot |gmail|yahoo|hotmail|outlook|icloud)| [@＠] | ?[(\[]at[)\]] ?)"
    r"[\w-]{1,64}(?:(?: dot |\.| ?[(\[]dot[)\]] ?)[a-z]{2,20}){1,3}\b",
    re.IGNORECASE,
)
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_SPELLED_NUMBER = re.compile(
    rf"\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}\b){{3,}}", re.IGNORECASE
)
# Groups of digits, with what people put between them in a phone or card number.
_NUMBER = re.compile(r"[+(]?\d+(?:(?:[\s()./\-‐–]{1,3}|[,:])\d+)*")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?")
_CODE = re.compile(r"[^\W_]+(?:[-/][^\W_]+)*")
_AFTER_KEYWORD = re.compile(
    r"(?:\b(?:order|ticket|case|invoice|account|acct|ref|reference|booking|confirmation|tracking"
    r"|serial|policy|member|number|no|nr|id|pin|password|passcode|code|cvv|ext|extension|ending"
    r"|address|flat|apartment|apt|suite|unit|room)\b(?: is| was| in)?[\s.:#]{1,4}|#)"
    r"(?P<value>(?=[\w-]{0,40}\d)\w[\w-]*(?! (?:minutes|hours|days|weeks|months|years|times)\b)\b)",
    re.IGNORECASE,
)
_LETTER_CODE = re.compile(
    r"(?i:\b(?:ref|reference|booking|confirmation|code|number|locator)\b(?: is| was)?)[\s.:#]{1,4}"
    r"(?P<value>[A-Z]{5,8})\b(?! [A-Z]{2})"
)
_AMOUNT = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d{1,5}(?:[.,]\d\d)?")
_CURRENCY_SIGNS = tuple("$£€¥₹")
_YEAR_OR_TIME = re.compile(r"20[0-3]\d|\d\d?:\d\d(?: ?- ?\d\d?:\d\d)?")
_QUANTITY = re.compile(r"\d{1,3}(?:st|nd|rd|th|[ap]m|[kmgt]b|mbps|mins?|hrs?|-?[a-z]{4,7})")

_STREET_KINDS = "street|road|avenue|boulevard|lane|terrace|crescent|parkway|st|rd|ave|blvd|ln|pkwy"
# These have other meanings too, as in "a 2 star place".
_OTHER_KINDS = (
    "drive|court|place|square|close|way|highway|gardens|grove|circle|alley|mews|row|hill|park|trail"
    "|loop|plaza|dr|ct|pl|sq|hwy"
)
_HOUSE_NUMBER = r"\d{1,5}[a-zA-Z]?,? "
# In "2 hard drives" or "3 days on the road", the number is not a house's.
_STREET_WORD = (
    r"(?!(?i:a|an|the|on|in|at|to|of|for|and|my|your|hard|days?|hours?|minutes?|miles?)\b)[\w'.]+"
)
_STREET = (
    rf"{_HOUSE_NUMBER}(?:{_STREET_WORD} ){{1,3}}(?i:{_STREET_KINDS})\b"
    rf"|{_HOUSE_NUMBER}(?:(?=[A-Z\d]){_STREET_WORD} ){{1,3}}(?i:{_OTHER_KINDS})\b"
    rf"|(?<=at |to |is ){_HOUSE_NUMBER}(?:{_STREET_WORD} ){{1,3}}(?i:{_OTHER_KINDS})\b"
    r"|(?:[A-Z][\w']+ ){1,2}(?:Street|Road|Avenue|Boulevard|Lane|Terrace|Crescent|St|Rd|Ave)\b"
    r"|(?i:p\.? ?o\.? box) \d+"
    rf"|(?:{_HOUSE_NUMBER})?(?i:rue|avenida|calle|rua) (?:[\w']+ ){{0,3}}[A-Z][\w']+(?:,? \d+)?"
    r"|(?i:[\w-]{0,30}(?:straße|strasse|str\.|weg|platz|gasse|straat)) \d+[a-z]?"
)
_POSTCODE = (
    r"(?i:[a-z]{1,2}\d[a-z\d]? ?\d[abd-hjlnp-uw-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b"
    r"|[A-Z]{2} \d{5}(?:-\d{4})?\b"
)
# The town follows the street. It ends at a postcode, or with the last capitalised word.
_TOWN = (
    rf"(?:\.?(?:[,\s]{{1,3}}[\w#'-]+){{0,5}}?[,\s]{{1,3}}(?:{_POSTCODE}|\d{{5,6}}\b))?"
    r"(?:,? (?:in )?[A-Z][\w'-]+){0,4}"
)
_ADDRESS = re.compile(rf"\b(?:(?:{_STREET}){_TOWN}|{_POSTCODE})")
_ADDRESS_WORD = re.compile(r"\b(?:address is|i live (?:at|on)|(?:deliver|ship)(?:ed)? to)\b", re.I)


def find_identifiers(text: str) -> Iterator[Span]:
    """Short numbers, prices, years and times of day are left, since they say what happened."""
    for token in _TOKEN.finditer(text):
        if _EMAIL_OR_LINK.search(token[0]):
            yield Span(*token.span())
    for pattern in (_SPELLED_EMAIL, _SPELLED_NUMBER, _IBAN, _ADDRESS):
        yield from (Span(*match.span()) for match in pattern.finditer(text))
    for pattern in (_AFTER_KEYWORD, _LETTER_CODE):
        yield from (Span(*match.span("value")) for match in pattern.finditer(text))
    for number in _NUMBER.finditer(text):
        if _is_long_number(number[0], text[max(number.start() - 1, 0) : number.start()]):
            yield Span(*number.span())
    yield from (Span(*code.span()) for code in _CODE.finditer(text) if _is_code(code[0]))


def mentions_address(text: str) -> bool:
    """Whether the places in this text may be parts of someone's address."""
    return bool(_ADDRESS.search(text) or _ADDRESS_WORD.search(text))


def _is_long_number(number: str, character_before: str) -> bool:
    is_price = character_before in _CURRENCY_SIGNS and _AMOUNT.fullmatch(number)
    is_harmless = is_price or _YEAR_OR_TIME.fullmatch(number)
    return _count_digits(number) >= _MIN_NUMBER_DIGITS and not is_harmless


def _is_code(word: str) -> bool:
    """Letters mixed with digits, such as AB12CD, but not PS4 or 16gb."""
    return (
        len(word) >= _MIN_CODE_CHARS
        and _count_digits(word) >= (_MIN_CODE_DIGITS if not word.isupper() else 1)
        and any(character.isalpha() and character.isascii() for character in word)
        and not _QUANTITY.fullmatch(word)
    )


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
