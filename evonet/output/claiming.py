"""Making sure of a place for a result before the work, and never taking an earlier one's unasked."""

from collections.abc import Iterable
from pathlib import Path

from evonet.errors import InputError
from evonet.files import StrPath


def claim_folder(folder: Path, names: Iterable[str], overwrite: bool, hint: str = "") -> None:
    """Make the folder in which the files `names` will be written."""
    if not overwrite and (there := [name for name in names if (folder / name).exists()]):
        raise InputError(
            f"{folder} already holds {there[0]}. Choose another --out{hint}, or add --overwrite."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from None


def claim_file(path: StrPath, overwrite: bool) -> None:
    if Path(path).exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite (overwrite=True).")
    if not Path(path).parent.is_dir():
        raise InputError(f"There is no folder {Path(path).parent}. Make it first.")
