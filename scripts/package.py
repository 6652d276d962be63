"""Pack the plugin for QGIS's plugin manager: package.py OUT.zip"""

import sys
from importlib.metadata import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parent.parent
CONTENTS = ("*.py", "metadata.txt", "LICENSE", "README.md", "algorithms/**/*.py", "core/**/*.py", "resources/**/*.*")


def plotly_files() -> dict[str, str]:
    """The script that draws the reports, and its licence. QGIS for macOS and Flatpak has no plotly."""
    installed = {path.name: str(path.locate()) for path in files("plotly") or ()}
    return {name: installed[name] for name in ("plotly.min.js", "LICENSE.txt")}


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for path in sorted(path for pattern in CONTENTS for path in ROOT.glob(pattern)):
            archive.write(path, Path("spacetime_clustering", path.relative_to(ROOT)))
        for name, path in plotly_files().items():
            archive.write(path, Path("spacetime_clustering/resources/plotly", name))
    print(f"Wrote {target}")
