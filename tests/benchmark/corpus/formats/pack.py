"""Puts generated JSON lines into the containers that Node 20 cannot write: zstd frames, SQLite and ZIP.

Usage: pack.py KIND HOME < paths.json
"""

import ctypes
import json
import sqlite3
import struct
import sys
import zipfile
from pathlib import Path

OPENCODE_TABLES = """
CREATE TABLE session (id text PRIMARY KEY, project_id text, directory text, title text, time_created, time_updated);
CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created, time_updated, data text);
CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created, time_updated, data text);
CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE INDEX part_session_idx ON part (session_id);
"""


def frames(_home: Path, files: list[Path]) -> None:
    compress = ctypes.CDLL("libzstd.so.1").ZSTD_compress
    compress.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_int]
    compress.restype = ctypes.c_size_t

    def frame(record: bytes) -> bytes:
        packed = ctypes.create_string_buffer(2 * len(record) + 128)
        length = compress(packed, len(packed), record, len(record), 3)
        return b"RX4F" + struct.pack(">II", length, len(record)) + packed.raw[:length]

    for file in files:
        file.write_bytes(b"".join(map(frame, file.read_bytes().splitlines())))


def opencode(home: Path, files: list[Path]) -> None:
    folder = home / ".local/share/opencode"
    folder.mkdir(parents=True)
    with sqlite3.connect(folder / "opencode.db") as database:
        database.executescript(OPENCODE_TABLES)
        for file in files:
            for table, *row in map(json.loads, file.read_bytes().splitlines()):
                if table != "session":
                    row[-1] = json.dumps(row[-1], ensure_ascii=False, separators=(",", ":"))
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
            file.unlink()


def chatgpt(home: Path, files: list[Path]) -> None:
    with zipfile.ZipFile(home / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("conversations.json", "w", force_zip64=True) as conversations:
            for index, file in enumerate(files):
                conversations.write((b"," if index else b"[") + file.read_bytes().rstrip())
                file.unlink()
            conversations.write(b"]")


if __name__ == "__main__":
    home = Path(sys.argv[2])
    packers = {"frames": frames, "opencode": opencode, "chatgpt": chatgpt}
    packers[sys.argv[1]](home, [home / path for path in json.load(sys.stdin)])
