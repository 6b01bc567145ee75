"""Slow imports are paid for only by the runs that need them."""

import pytest

from support import STUDY, cli, environment


@pytest.mark.parametrize(
    ("chosen", "needed", "spared"),
    [
        ("--plugins pause,mfcc,dte", {"transformers"}, {"librosa", "noisereduce", "numba"}),
        ("--plugins pause,tempo --recipe gonzalez2021", {"librosa", "noisereduce"}, {"torch.nn"}),
    ],
)
@pytest.mark.slow
def test_a_run_imports_only_its_own_libraries(tmp_path, chosen, needed, spared):
    files = [STUDY / "s01.ogg", STUDY / "s01.cha"]
    done = cli("extract", *files, *chosen.split(), cwd=tmp_path, env=environment(PYTHONPROFILEIMPORTTIME="1"))
    assert done.returncode == 0, done.stderr[-2000:]
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines() if "|" in line}
    imported = modules | {name.partition(".")[0] for name in modules}
    assert needed <= imported
    assert not spared & imported
