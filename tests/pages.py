"""Follows a page of the manual word for word, and its links."""

import os
import re
import subprocess
from pathlib import Path

from support import ROOT


def follow(page, folder, programs):
    """Runs the page's sh blocks as one script, with `programs` first in PATH."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    done = subprocess.run(
        ["bash", "-eu", "-c", "".join(blocks)],
        cwd=folder,
        env=os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def walk_links(first):
    """The pages that `first` leads to, and the relative links among them that lead nowhere."""
    pages, broken = [first], []
    for page in pages:
        for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            name, _, anchor = link.partition("#")
            # A browser drops ".." from the address, whatever symbolic links are in it.
            path = Path(os.path.normpath(page.parent / name)) if name else page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append(f"{page}: {link}")
            elif path.suffix == ".md" and path not in pages:
                pages.append(path)
    return pages, broken
