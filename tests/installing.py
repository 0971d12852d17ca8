"""Making a folder look installed, with no installer and no network."""

import tomllib


def write_dist_info(folder, package, entry_points, version="1.2"):
    info = folder / f"{package.replace('-', '_')}-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    lines = ["[evonet]", *(f"{name} = {module}" for name, module in entry_points.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))


def install_in_place(folder):
    """As `pip install -e` would, once `folder` is on the path."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    write_dist_info(folder, project["name"], project["entry-points"]["evonet"], project["version"])
