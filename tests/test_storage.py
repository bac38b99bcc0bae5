import stat

from emoflow.storage import replacing


def test_a_replaced_file_keeps_its_permissions_and_its_links(saved, tmp_path):
    private = saved("old")
    private.chmod(0o600)
    (tmp_path / "link").symlink_to(private)
    with replacing(tmp_path / "link") as draft:
        draft.write_text("new")
        assert private.read_text() == "old"
    assert (private.read_text(), stat.S_IMODE(private.stat().st_mode)) == ("new", 0o600)
