"""Sets of files: their fingerprints, and writes that leave the old content or the new, never half."""

import hashlib
import io
import shutil
import uuid
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

CACHES = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}  # never read or shipped


def digest(*parts: bytes | str) -> str:
    """A short fingerprint of the parts, in order."""
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return whole.hexdigest()[:20]


def digest_files(files: Mapping[str, bytes]) -> str:
    return digest(*(part for name in sorted(files) for part in (name, files[name])))


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files of a folder that the instructor wrote, by relative path, without caches."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.as_posix(): (folder / path).read_bytes() for path in paths if not CACHES & set(path.parts)}


def fill_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def as_zip(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = (
                3,
                (0o100755 if name in executable else 0o100644) << 16,
            )
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _draft_for(path: Path, staging: Path) -> Path:
    """A free name from which to rename to `path`. No rename crosses from one file system to another."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_near = path.parent.stat().st_dev == staging.stat().st_dev if staging.exists() else True
    return (staging if is_near else path.parent) / f".housefit-{uuid.uuid4().hex}"


def write_file(path: Path, content: bytes | str, staging: Path) -> None:
    """Replace `path` in one step. Its draft is written in `staging`."""
    draft = _draft_for(path, staging)
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(folder: Path, files: Mapping[str, bytes], staging: Path) -> None:
    """Replace `folder` with exactly these files. A kill leaves the old one, the new one or none."""
    draft, old = _draft_for(folder, staging), _draft_for(folder, staging)
    try:
        fill_folder(draft, files)
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)
