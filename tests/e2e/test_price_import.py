"""`allot prices import`, on tables as spreadsheets save them."""
import json

import pytest
import yaml

from harness.objects import save
from harness.plan_clusters import TYPE, machine
from harness.programs import allot, run

CLEAN = "instance type,price per hour\nsmall,0.19\nlarge,1.5\n"


@pytest.fixture
def imported(tmp_path):
    def read(content, *flags):
        (tmp_path / "types.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("allot", "prices", "import", tmp_path / "types.csv", *flags)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\nInstance Type;Price (EUR)\n;\nsmall;0,19\n\nlarge;1,50\n;\n",
        "Instance Type;Price\nsmall;0,19 €\nlarge;1,50\xa0€\n".encode("cp1252"),
        'Our prices,,\n# as of March\nName,API Name,On Demand\n'
        '"Small, cheap",small,$0.1900 hourly\nL,large,$1.5000 hourly\n',
        '"type","vCPUs","hourly cost","monthly cost"\n'
        '" small ",2,"0,19",138.7\nlarge,8,"1,5",1095\nrare,1,unavailable,\n',
        CLEAN + "small,0.190\n",
        CLEAN.replace("0.19", "1.9E-01"),
    ],
)
def test_each_form_gives_the_same_list(imported, content):
    done = imported(content)
    assert done.returncode == 0, done.stderr
    entries = yaml.safe_load(done.stdout)["spec"]["nodes"]
    assert entries == [
        {"matchLabels": {TYPE: "small"}, "perHour": "0.19"},
        {"matchLabels": {TYPE: "large"}, "perHour": "1.5"},
    ]


@pytest.mark.parametrize(
    "content, words",
    [
        ("", "no row of titles"),
        ("small,0.19\n", "no row of titles"),
        ("type,price\n", "no row has a price"),
        ("type,price per month\nsmall,100\n", "not by the hour"),
        ("type,price\nsmall,100/month\n", 'row 2, column "price"'),
        ("type,spot price,on-demand price\nsmall,1,2\n", "--price-column"),
        ('type,price\nsmall,"1,234"\n', "thousands"),
        ("type;price\nsmall;0,19\nlarge;1.5\n", "another decimal mark"),
        ("type,price\r\n\r\nsmall,0,19\r\n", "row 3: it has 3 cells"),
        ("type,price\nsmall,1\nsmall,2\n", "rows 2 and 3"),
        ("type,price\nsmall,-1\n", "0 or more"),
        ("type,price\nsmall,$1\nlarge,€2\n", "in EUR"),
        ("type,price\nnot a label,1\n", "can't be the value"),
        ('type,price\n"small,1\nlarge,2\n', "not closed"),
    ],
)
def test_what_could_be_misread_is_refused(imported, content, words):
    done = imported(content)
    assert (
        (done.returncode, done.stdout) == (2, "") and "types.csv" in done.stderr and words in done.stderr
    ), done.stderr


def test_the_list_prices_nodes_by_each_label_column(imported, tmp_path):
    done = imported(
        "type,capacity type,os,USD\nsmall,,,0.2\nsmall,Spot,linux,0.05\n",
        "--label",
        "os=kubernetes.io/os",
        "-o",
        "json",
    )
    assert json.loads(done.stdout)["spec"]["currency"] == "USD"
    (tmp_path / "prices.json").write_text(done.stdout)
    spot = machine("b", labels={"karpenter.sh/capacity-type": "spot", "kubernetes.io/os": "linux"})
    answer = allot(
        "cost", "-f", save(tmp_path / "nodes.yaml", machine("a"), spot), "--prices", tmp_path / "prices.json"
    )
    assert answer["total"]["perHour"] == "0.25"
