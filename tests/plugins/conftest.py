import re

import pytest


@pytest.fixture
def chat(tmp_path):
    """Writes a CHAT file from lines such as "PAR a boy . 0_1000"."""

    def write(*lines, language="eng"):
        header = [
            "@UTF8",
            "@Begin",
            f"@Languages:\t{language}",
            "@Participants:\tPAR Participant, INV Investigator",
            f"@ID:\t{language}|test|PAR|||||Participant|||",
            f"@ID:\t{language}|test|INV|||||Investigator|||",
        ]
        body = [re.sub(r"(\d+_\d+)$", "\x15\\1\x15", f"*{line[:3]}:\t{line[4:]}") for line in lines]
        file = tmp_path / "a.cha"
        file.write_text("\n".join([*header, *body, "@End", ""]), encoding="utf-8")
        return file

    return write
