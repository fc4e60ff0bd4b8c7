"""`tagsvm study --profile` finds the packaged profiles from any folder."""

import pytest

from tagsvm.cli import study


@pytest.fixture
def options_of(tmp_path, monkeypatch):
    """What Snakemake is asked to run."""
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setattr(study, "args_to_api", lambda options, _: seen.append(options))

    def parse(*words):
        study.main([*words, "--config", "downloads.skip_missing=true"])
        return seen.pop()

    return parse


@pytest.mark.parametrize(
    ("words", "executor"),
    [
        (["--profile", "slurm"], "slurm"),
        (["--profile=generic"], "cluster-generic"),
        (["--profile", "workflow/profiles/generic"], "cluster-generic"),
    ],
)
def test_a_packaged_profile_is_not_held_to_the_login_nodes_size(options_of, words, executor):
    options = options_of("ap", *words)
    assert (options.executor, options.retries) == (executor, 2)
    assert not options.cores and not options.resources


def test_the_users_own_profile_comes_first(options_of, tmp_path):
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").write_text("retries: 7")
    assert options_of("--profile", "slurm").retries == 7
