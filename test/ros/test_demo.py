import subprocess
import sys

from PIL import Image


def test_demo_tells_the_story_and_draws_it(tmp_path):
    picture = tmp_path / "new folder" / "demo.png"
    command = [sys.executable, "-m", "mdp_nav.ros.demo", "--picture", picture]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    story = iter(done.stdout.splitlines())
    for event in ("idle", "navigating", "request_help: ", "initialpose", "navigating", "arrived"):
        assert any(event in line for line in story), done.stdout
    assert Image.open(picture).width > 600
