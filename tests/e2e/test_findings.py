"""The list of findings: its cap on closed ones, and its pages."""
import contextlib
import sqlite3
import time

import pytest

from harness.objects import container, node, pod, save
from harness.programs import eventually

CAP = 10_000


@pytest.fixture
def aggregator(programs, tmp_path):
    """It has six open findings. One crash loop has closed, and after it more other findings than the cap."""
    save(tmp_path / "cluster.yaml", node("n"), *(pod(f"p{i}", container(), nodeName="n") for i in range(3)))
    started = programs.start("allot-aggregator", "--db", tmp_path / "h.db", "-f", tmp_path / "cluster.yaml")
    eventually(lambda: len(started.items("findings")) == 6)
    started.stop()
    first = int(time.time() - 3600) * 1000
    episodes = [("crash", first, first + 1, "crash-loop", "critical", "Pod/shop/db", "m", "shop")]
    episodes += [
        (f"k{i:05}", first, first + 10 + i // 7, "missing-limits", "info", f"Pod/batch/{i:05}", "", "batch")
        for i in range(CAP + 5)
    ]
    with contextlib.closing(sqlite3.connect(tmp_path / "h.db")) as db, db:
        db.executemany(
            "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '', '', '{}', '', '', '', NULL)", episodes
        )
    started.start()
    return started


def test_the_cap_on_closed_findings_counts_only_those_that_are_asked_for(aggregator):
    for query in {"type": "crash-loop"}, {"severity": "critical"}, {"namespace": "shop"}, {"node": "m"}:
        answer = aggregator.get("findings", state="all", **query)
        assert [each["object"] for each in answer["items"]] == ["Pod/shop/db"], query
        assert "truncated" not in {notice["code"] for notice in answer["notices"]}
    answer = aggregator.get("findings", state="closed")
    assert len(answer["items"]) == CAP and "truncated" in {notice["code"] for notice in answer["notices"]}


@pytest.mark.parametrize("state, limit", [("open", 1), ("open", 6), ("all", 4000)])
def test_the_pages_of_findings_add_up_to_the_whole_list(aggregator, state, limit):
    whole = aggregator.get("findings", state=state)
    assert "continue" not in whole
    pages = [aggregator.get("findings", state=state, limit=limit)]
    while "continue" in pages[-1]:
        pages.append(aggregator.get("findings", state=state, limit=limit, **{"continue": pages[-1]["continue"]}))
    assert len(pages) == -(-len(whole["items"]) // limit)
    assert [each for page in pages for each in page["items"]] == whole["items"]
    for token in "nonsense", "1~2", "1~9~key":
        assert aggregator.request("GET", f"/api/v1/findings?continue={token}")[0] == 400


def test_findings_are_grouped_and_counted_before_they_are_paged(aggregator):
    whole = aggregator.items("findings")
    types = [each["type"] for each in whole]
    worst = aggregator.get("findings", groupBy="type")
    assert worst["items"] == [whole[types.index(name)] for name in dict.fromkeys(types)]
    assert (worst["total"], worst["totalByType"]) == (6, {name: 3 for name in types})
    gathered = aggregator.items("findings", groupBy="object", offset=2, limit=3)
    assert [each["object"] for each in gathered] == ["Pod/default/p1", "Pod/default/p1", "Pod/default/p2"]
