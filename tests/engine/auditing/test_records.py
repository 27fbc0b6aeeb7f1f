import textclf
from textclf.auditing import Records, audit_edited
from textclf.data import Source, load
from textclf.edits import Editor
from textclf.sessions import SessionStore
from topics import topic_rows, write_rows

ROWS = list(dict.fromkeys(topic_rows()))


def test_rows_name_their_files_whatever_was_left_out(tmp_path):
    # The second file's first usable row has a higher number than the first file's last.
    files = {"a.csv": ROWS[:20], "b.csv": [("", "login")] * 30 + ROWS[20:]}
    paths = tuple(str(write_rows(tmp_path / name, rows)) for name, rows in files.items())
    Editor(load(Source(data=paths)), SessionStore()).drop(range(15, 25))
    issues = textclf.audit(paths).label_issues
    assert {issue.file for issue in issues} == set(files)
    assert all(files[issue.file][issue.row - 1][0] == issue.text for issue in issues)


def test_the_typed_result_has_exactly_the_fields_of_the_json(tmp_path):
    path = write_rows(tmp_path / "data.csv", [*ROWS, ROWS[0]])
    plain = Records(audit_edited(load(Source(data=(str(path),))), SessionStore())).whole()
    assert plain["label_issues"] and plain["duplicates"]
    assert textclf.audit(path).model_dump() == plain
