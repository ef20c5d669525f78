"""A command in a hint does what it says when it is typed into the user's shell."""

import json
import shutil
import subprocess
import sys

import pytest
from shop import bare

from vaultdream.language import shell

WORDS = ["plain", r"C:\Users\me\My Vault", "it's", "it’s", "$HOME", "a,b", "@x", "1e3", "--project", "a;b&c", "Дом"]
SHOW = "import json, os, sys; print(json.dumps([os.environ.get('PLACE'), *sys.argv[1:]]))"


@pytest.mark.parametrize("name", ["sh", "pwsh"])
def test_the_shell_reads_back_each_word_and_the_variable_ends_with_the_command(tmp_path, monkeypatch, name):
    if not shutil.which(name) or (name, sys.platform) == ("sh", "win32"):
        pytest.skip(f"needs {name}")
    monkeypatch.setattr(shell, "IS_POWERSHELL", name == "pwsh")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    show = shell.join([sys.executable, "-c", SHOW, *WORDS])

    printed = subprocess.check_output([name, "-c", f"{shell.with_variable('PLACE', WORDS[2], show)}; {show}"])

    assert list(map(json.loads, printed.splitlines())) == [[WORDS[2], *WORDS], [None, *WORDS]]


def test_hints_are_for_powershell_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "IS_POWERSHELL", True)

    assert shell.join([r"C:\My Tools\x.exe", r"C:\Notes", "Bo's"]) == r"& 'C:\My Tools\x.exe' C:\Notes 'Bo''s'"
    assert f"$env:VAULTDREAM_HOME = '{tmp_path / 'shop/state'}'; vaultdream diff;" in bare("demo", "shop").stdout
