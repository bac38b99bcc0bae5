import pytest

from emoflow import InputError
from emoflow.training.recipe_file import read_fields


def test_a_recipe_outranks_its_parents_and_a_later_parent_an_earlier(saved):
    saved("a = 1\nb = 1\n[s]\nx = 1\ny = 1\nlist = [1]", "base/first.toml")
    saved('extends = "first.toml"\nb = 2\n[s]\nlist = [2]', "base/second.toml")
    saved("b = 3\nc = 3", "third.toml")
    child = saved('extends = ["base/second.toml", "third.toml"]\nc = 4\n[s]\ny = 4', "child.toml")
    assert read_fields(child, ["a=5", "s.my.module:f=6"]) == {
        "a": 5,
        "b": 3,
        "c": 4,
        "s": {"x": 1, "y": 4, "list": [2], "my.module:f": 6},
    }


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        ('extends = "child.toml"', "extends itself"),
        ('extends = "gone.toml"', "gone.toml"),
        ("extends = 3", "give the path"),
        ("version = 2", "upgrade emoflow"),
        ("a = ", "parent.toml: not valid TOML"),
    ],
)
def test_a_fault_in_a_parent_is_named(saved, parent, message):
    saved(parent, "parent.toml")
    with pytest.raises(InputError, match=message):
        read_fields(saved('version = 1\nextends = "parent.toml"', "child.toml"))
