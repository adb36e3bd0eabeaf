"""Other people's programs, as Debian's source packages."""

import re

from support import BUILD, run

FOLDER = BUILD / "downloads" / "debian"


def source(package):
    """The folder with its upstream source. apt gets a list of its own, so the system's is kept."""
    unpacked = FOLDER / package / "source"
    if unpacked.exists():
        return unpacked
    work = unpacked.parent
    (work / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    archives = run(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"])
    mirror = re.search(r"^\S+ bookworm main", archives.stdout, re.M)[0]
    (work / "sources.list").write_text(
        f"deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror}\n")
    apt = ["apt-get", "-q", *(f"-oDir::{setting}" for setting in (
        f"Etc::sourcelist={work}/sources.list", "Etc::sourceparts=-", f"State::lists={work}/lists",
        f"Cache={work}"))]
    run([*apt, "update"])
    run([*apt, "source", "--tar-only", package], cwd=work)
    run("mkdir -p part && tar -xf *.orig.tar.*z -C part --strip-components=1 && mv part source",
        cwd=work)
    return unpacked
