"""Each screen works in Firefox. Playwright cannot drive Debian's build, so a page does."""

import json
import shutil
import subprocess
from pathlib import Path
from threading import Timer

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = """
user_pref("browser.dom.window.dump.enabled", true);
// With no names and no proxy, a new profile cannot call on Mozilla's services.
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
"""
LONGEST_WAIT = 80


@pytest.mark.skipif(not FIREFOX, reason="there is no `firefox` on PATH")
def test_a_tour_of_the_four_screens(site, address, tmp_path):
    shutil.copy(Path(__file__).with_name("tour.js"), site.parent)
    (site.parent / "tour.html").write_text('<body><script type="module" src="tour.js"></script>')
    (tmp_path / "user.js").write_text(PREFERENCES)
    command = [FIREFOX, "--headless", "--profile", tmp_path, f"{address}../tour.html#{address}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as firefox:
        (deadline := Timer(LONGEST_WAIT, firefox.terminate)).start()
        line = ""
        for line in firefox.stdout:
            if line.startswith('{"practise"'):
                break
        deadline.cancel()
        firefox.terminate()
    assert line.startswith("{"), f"the tour did not end: {line}"
    seen = json.loads(line)
    assert "thresholds have the wrong sign" in seen["practise"]
    assert "It depends" in seen["check"]
    assert "1/3" in seen["map"]
    assert "pattern" in seen["memory"]
    assert seen["explore"]
