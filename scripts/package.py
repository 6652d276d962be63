"""Pack the plugin for QGIS's plugin manager: package.py OUT.zip"""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parent.parent
CONTENTS = ("*.py", "metadata.txt", "LICENSE", "README.md", "algorithms/**/*.py", "core/**/*.py", "resources/**/*.*")

if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for path in sorted(path for pattern in CONTENTS for path in ROOT.glob(pattern)):
            archive.write(path, Path("spacetime_clustering", path.relative_to(ROOT)))
    print(f"Wrote {target}")
