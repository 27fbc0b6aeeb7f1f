from textclf.data import Source, load, make_splits
from topics import topic_rows, write_rows


def read(tmp_path, rows):
    return load(Source(data=(str(write_rows(tmp_path / "export.csv", rows)),)))


def test_a_rule_under_the_header_and_a_null_mark_are_not_classes(tmp_path):
    dataset = read(tmp_path, [("----", "-----"), *topic_rows(30), ("not yet looked at", "\\N")])
    assert (len(dataset), dataset.labels, dataset.label_of(30)) == (
        31,
        ("billing", "delivery", "login"),
        None,
    )


def test_a_row_for_each_text_and_label_is_pointed_out(tmp_path):
    rows = topic_rows(30)
    dataset = read(tmp_path, rows + [(text, "urgent") for text, _ in rows])
    assert any("different labels" in notice for notice in make_splits(dataset).notices)
    assert not make_splits(read(tmp_path, rows + rows)).notices
