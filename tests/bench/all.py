"""Runs every benchmark in turn. Each prints rows of: work | ours | peer | ratio (spread)."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve()
scripts = [path for path in sorted(HERE.parent.glob("*.py")) if path.stem not in ("all", "goals")]
sys.exit(max(subprocess.run([sys.executable, script]).returncode for script in scripts))
