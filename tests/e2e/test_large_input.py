"""Input above 16 MiB is read in parts, and a large stream goes through a temporary file."""
import json
import resource
import signal
import subprocess

import pytest
import yaml

from harness import realistic
from harness.objects import job, schedule
from harness.programs import BIN, ENVIRONMENT, MI, allot, run

NODES = 60


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    paths = [realistic.write_json_cluster(folder / "list.json", NODES)]
    paths += realistic.write_yaml_cluster(folder / "list.yaml", folder / "documents.yaml", NODES)
    assert all(path.stat().st_size > 17 * MI for path in paths)
    return {path.name: path for path in paths}


@pytest.fixture(scope="module")
def expected(dumps):
    items = allot("nodes", "-f", dumps["list.json"])["items"]
    assert [each["pods"] for each in items] == [realistic.PODS_PER_NODE] * NODES
    return items


def test_the_quick_writers_give_the_realistic_objects():
    objects = list(realistic.cluster_objects(2))
    assert [json.loads(text) for text in realistic.cluster_texts(2, realistic.indented_json)] == objects
    assert [yaml.safe_load(text) for text in realistic.cluster_texts(2, realistic.yaml_text)] == objects


@pytest.mark.parametrize("name", ["list.json", "list.yaml", "documents.yaml"])
def test_a_stream_gives_the_same_answer_as_a_file(dumps, expected, name):
    assert allot("nodes", "-f", "-", stdin=dumps[name].read_text())["items"] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings(dumps, expected, tmp_path, encoding):
    (tmp_path / "saved.json").write_text(dumps["list.json"].read_text(), encoding)
    assert allot("nodes", "-f", tmp_path / "saved.json")["items"] == expected


@pytest.mark.parametrize("room", [0, 17 * MI])
def test_a_stream_stays_in_memory_where_the_temporary_file_has_no_room(dumps, expected, room):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [BIN / "allot", "nodes", "-f", "-", "-o", "json"]
    dump = dumps["list.json"].read_bytes()
    text = subprocess.check_output(command, input=dump, env=ENVIRONMENT, preexec_fn=limit_files)
    assert json.loads(text)["items"] == expected


@pytest.mark.parametrize("name, end", [("list.json", '"kind"'), ("list.yaml", "  spec:")])
def test_a_list_that_is_cut_off_is_refused(dumps, name, end):
    text = dumps[name].read_text()
    done = run("allot", "nodes", "-f", "-", stdin=text[: text.rindex(end)])
    assert done.returncode == 2 and "cut off" in done.stderr


def test_an_error_names_its_item(dumps):
    text = dumps["list.yaml"].read_text()
    broken = text.removesuffix("kind: List\n") + "- {kind: Node, metadata: {name: [1]}}\nkind: List\n"
    done = run("allot", "nodes", "-f", "-", stdin=broken)
    assert done.returncode == 2 and f"items[{text.count(chr(10) + '- ')}]: Node" in done.stderr


def test_a_bad_object_at_the_start_is_refused(dumps):
    bad = realistic.yaml_text(schedule("nightly", job("up", "never", 1)))
    done = run("allot", "nodes", "-f", "-", stdin=f"{bad}\n{dumps['documents.yaml'].read_text()}")
    assert done.returncode == 2 and "standard input: CronHorizontalPodAutoscaler default/nightly" in done.stderr
