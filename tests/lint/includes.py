"""Names each #include that points the wrong way. `includes.py [ROOT]`; the status is 1 if any."""

import re
import sys
from pathlib import Path

# A part may include itself and the layers below its own, but not the others of its layer.
LAYERS = [
    {"core/cli"},
    {"llm", "core/report"},
    {"core/explore"},
    {"core/triage"},
    {"core/run"},
    {"core/grammar"},
    {"core/engine"},
    {"core/target"},
    {"core/case", "core/spec", "containers/agent"},
    {"core/base"},
    {"core/include"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
KIT = "drivers/kit"
CHECKED = ["core", "llm", "drivers", "containers/agent"]
SEARCHED = ["core", "core/include", "llm", "drivers", "containers", "."]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def part_of(path):
    return "llm" if path.parts[0] == "llm" else "/".join(path.parts[:2])


def includes(root, source):
    """The line, the name and the part of each file of the project that `source` includes."""
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            places = [
                folder / match[1] for folder in (source.parent, *map(root.joinpath, SEARCHED))
            ]
            found = next((place.resolve() for place in places if place.is_file()), None)
            if found and found.is_relative_to(root):
                yield number, match[1], part_of(found.relative_to(root))


def is_allowed(user, used, uses):
    if user == used:
        return True
    if user == KIT:
        return used == "core/include"
    if user.startswith("drivers/"):
        one_way = used.startswith("drivers/") and (used == KIT or (used, user) not in uses)
        return used == "core/include" or one_way
    return DEPTH.get(used, -1) > DEPTH.get(user, len(LAYERS))


def complaints(root):
    sources = sorted(path for top in CHECKED for path in (root / top).rglob("*.[ch]"))
    found = [(s.relative_to(root), *include) for s in sources for include in includes(root, s)]
    uses = {(part_of(source), used) for source, _, _, used in found}
    for part in sorted({part_of(source.relative_to(root)) for source in sources} - DEPTH.keys()):
        if not part.startswith("drivers/"):
            yield f"{part}: give this folder its place in LAYERS, in tests/lint/includes.py"
    for source, number, name, used in found:
        if not is_allowed(part_of(source), used, uses):
            yield f"{source}:{number}: {part_of(source)} may not include {name}, of {used}"


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2]
    sys.exit("\n".join(complaints(root.resolve())) or 0)
