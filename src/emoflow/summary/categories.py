"""The user's own categories of causes: checking them, and sorting causes into them."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from emoflow.core.errors import InputError, short_repr
from emoflow.encoder.network import Floats
from emoflow.summary.grouping import Integers

NO_CATEGORY = -1

_MAX_CATEGORIES, _MAX_PHRASES, _MAX_CHARS = 200, 100, 300
_MIN_SIMILARITY = 0.4
_CHUNK = 2_048
_FORM = 'write each category as "Late delivery" = ["the parcel is late", "it never arrived"]'
_WORD = re.compile(r"\w+(?:'\w+)*")


class Category(NamedTuple):
    name: str
    examples: tuple[str, ...]

    @property
    def phrases(self) -> tuple[str, ...]:
        """The name counts as one more example."""
        return (self.name, *self.examples)


def parse_categories(toml: str) -> tuple[Category, ...]:
    try:
        return check_categories(tomllib.loads(toml))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this is not valid TOML: {error}; {_FORM}") from None
    except RecursionError:
        raise InputError(f"the lists are nested too deeply; {_FORM}") from None


def check_categories(examples_by_name: Mapping[str, object]) -> tuple[Category, ...]:
    if not examples_by_name:
        raise InputError(f"there is no category; {_FORM}")
    if len(examples_by_name) > _MAX_CATEGORIES:
        raise InputError(
            f"there are {len(examples_by_name):,} categories; give at most {_MAX_CATEGORIES}"
        )
    categories: dict[str, Category] = {}
    for name, examples in examples_by_name.items():
        category = _checked(name, [examples] if isinstance(examples, str) else examples)
        if category.name.casefold() in categories:
            raise InputError(f"the category {short_repr(name)} is given twice; join the two")
        categories[category.name.casefold()] = category
    return tuple(categories.values())


def _checked(name: str, examples: object) -> Category:
    place = f"the category {short_repr(name)}"
    if not isinstance(examples, list | tuple) or not examples:
        raise InputError(f"{place} has no list of example phrases; {_FORM}")
    if len(examples) > _MAX_PHRASES:
        raise InputError(f"{place} has {len(examples):,} phrases; give at most {_MAX_PHRASES}")
    for phrase in (name, *examples):
        if not isinstance(phrase, str) or not _WORD.search(phrase):
            raise InputError(f"{place} has {short_repr(phrase)} in place of a phrase; {_FORM}")
        if len(phrase) > _MAX_CHARS:
            raise InputError(
                f"{place} has a phrase of {len(phrase):,} characters; give at most {_MAX_CHARS}"
            )
    return Category(" ".join(name.split()), tuple(examples))


def nearest_categories(
    vectors: Floats, phrase_vectors: Floats, categories: Sequence[Category]
) -> Integers:
    """For each vector, the index of the category with the nearest phrase, if that is near enough.

    `phrase_vectors` has the `phrases` of all categories, in order.
    """
    owners = np.repeat(np.arange(len(categories)), [len(each.phrases) for each in categories])
    labels = np.full(len(vectors), NO_CATEGORY)
    if not categories:
        return labels
    for start in range(0, len(vectors), _CHUNK):
        similarities = vectors[start : start + _CHUNK] @ phrase_vectors.T
        is_near = similarities.max(axis=1) >= _MIN_SIMILARITY
        nearest = owners[similarities.argmax(axis=1)]
        labels[start : start + _CHUNK] = np.where(is_near, nearest, NO_CATEGORY)
    return labels


class PhraseFinder:
    """Finds the categories' phrases in a text, word for word.

    The sentence encoder does not know a firm's own terms, such as a product or an error code.
    """

    def __init__(self, categories: Sequence[Category]) -> None:
        self._owners: dict[tuple[str, ...], int] = {}
        for index, category in enumerate(categories):
            for phrase in category.examples:
                self._owners.setdefault(_words(phrase), index)
        self._lengths = sorted(set(map(len, self._owners)), reverse=True)

    def category_of(self, text: str) -> int:
        """The index of the category with the longest phrase that is in the text."""
        words = _words(text)
        for length in self._lengths:
            for start in range(len(words) - length + 1):
                if (phrase := words[start : start + length]) in self._owners:
                    return self._owners[phrase]
        return NO_CATEGORY


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold().replace("’", "'")))
