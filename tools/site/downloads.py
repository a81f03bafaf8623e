"""Files that are made for the site: the wheel and the archives."""

from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

from khfs_verify.conformance.archive import case_archive
from tools.site.definitions import ROOT

_WHEEL = f"khfs-{version('khfs')}-py3-none-any.whl"
_PROGRAMS = (".go", ".js", ".mod", ".py")


def example_programs() -> str:
    """A table of links to the programs under ``examples/``."""
    folders: dict[Path, list[str]] = {}
    for path in _examples():
        if path.suffix in _PROGRAMS:
            folders.setdefault(path.parent, []).append(f"[`{path.name}`](../{path.as_posix()})")
    rows = (f"| `{folder.as_posix()}` | {' · '.join(links)} |" for folder, links in folders.items())
    return "\n".join(["| Folder | Programs |", "|---|---|", *rows])


def how_to_install() -> str:
    return (
        f'Download <a href="{_WHEEL}" download>{_WHEEL}</a>, and in its folder run:\n\n'
        f"```sh\npython3 -m venv .venv\nsource .venv/bin/activate\npip install ./{_WHEEL}\n```"
    )


def _made_files(env: object) -> dict[str, bytes]:
    """The generated files by address. They are added as pages are read, and written at the end."""
    kept: dict[str, bytes] = vars(env).setdefault("khfs_files", {})
    return kept


def register(app: Sphinx) -> None:
    app.connect("env-before-read-docs", lambda _, env, __: _made_files(env).clear())
    app.connect("source-read", _make_archives)
    app.connect("build-finished", _write_files)


def _examples() -> list[Path]:
    files = (path for path in (ROOT / "examples").rglob("*") if path.is_file())
    return sorted(path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts)


def _examples_archive() -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for path in _examples():
            archive.writestr(ZipInfo(path.as_posix()), (ROOT / path).read_bytes(), ZIP_DEFLATED)
    return packed.getvalue()


def _wheel() -> bytes:
    with TemporaryDirectory() as folder:
        (path,) = WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"])
        return Path(path).read_bytes()


def _make_archives(app: Sphinx, _: str, source: list[str]) -> None:
    files = _made_files(app.env)
    makers = {
        _WHEEL: _wheel,
        "khfs-cases.zip": case_archive,
        "khfs-examples.zip": _examples_archive,
    }
    for name, make in makers.items():
        if f'href="{name}"' in source[0] and name not in files:
            files[name] = make()


def _write_files(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    for address, content in _made_files(app.env).items():
        Path(app.outdir, address).write_bytes(content)
