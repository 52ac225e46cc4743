import json
import shutil

from prcite_bot.service.backups import restore
from tests.builders import write
from tests.repos import Repo


def test_from_a_clone_to_a_backup_that_needs_none(prcite, tmp_path):
    repo = Repo.new(tmp_path / "relay")
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    repo.squash("Close the pool (#13)")
    told = prcite("index", repo.path, "--no-vectors", "--strict").stdout
    assert "2 PRs: 2 new" in told
    assert f"Clone of acme/relay in {repo.path}: 1 release, up to v1.0; as of 2024-01-10." in told
    repo.git("reset", "--hard", "HEAD~")
    assert "rewritten, and has lost 1 PR" in prcite("index", repo.path, "--no-vectors").stdout
    assert "it is shallow" in prcite("index", repo.clone(tmp_path / "thin", "--depth=1").path, "--no-vectors").stdout
    prcite("backup", tmp_path / "backup.zip")
    shutil.rmtree(repo.path)
    restore(tmp_path / "backup.zip", tmp_path / "restored")
    clones = json.loads(prcite("status", "--json", "--data", tmp_path / "restored").stdout)["clones"]
    assert [(clone["latest_release"], clone["shallow"]) for clone in clones] == [("v1.0", False), ("v1.0", True)]


def test_a_folder_that_is_no_clone_or_names_no_pr(prcite, tmp_path):
    repo = Repo.new(tmp_path / "relay")
    for folder, words in [
        (write(tmp_path, "notes/a.txt", "Hello").parent, "It is no git clone either."),
        (write(repo.path, "src/main.c", "int main;").parent, f"lies in one: name {repo.path} to read that."),
        (repo.path, "no commit in it names a PR"),
    ]:
        result = prcite("index", folder, "--no-vectors")
        assert result.exit_code == 1
        assert words in result.stderr
