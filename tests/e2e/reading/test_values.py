"""What the source reads from real servers."""

import itertools
import re
import time

import pytest
from harness import FaultProxy, Prometheus
from harness.reading import (
    BUILD_INFO,
    CHURN_START,
    DAY,
    END,
    MONTH,
    QUERY_RANGE,
    READ,
    START,
    ReadFailed,
    assert_agree,
    own_answer,
)


def unsnappy(block):
    """Enough of snappy for the requests that we send."""
    source, out = iter(block), bytearray()
    varint(source)
    for tag in source:
        if tag & 3 == 0:
            size = tag >> 2 if tag >> 2 < 60 else int.from_bytes(take(source, (tag >> 2) - 59), "little")
            out += take(source, size + 1)
            continue
        short = tag & 3 == 1
        back = (tag >> 5 << 8 | next(source)) if short else int.from_bytes(take(source, 2), "little")
        for _ in range((tag >> 2 & 7) + 4 if short else (tag >> 2) + 1):
            out.append(out[-back])
    return bytes(out)


def take(source, count):
    return bytes(itertools.islice(source, count))


def varint(source):
    byte = next(source)
    return byte if byte < 0x80 else byte & 0x7F | varint(source) << 7


def span_of(request):
    """The seconds from and to which a request asks."""
    if request.path == QUERY_RANGE:
        return float(request.form["start"]), float(request.form["end"])
    source = iter(unsnappy(request.body))
    _, _, _, start, _, end = (varint(source) for _ in range(6))  # The first query's tag and size, then two fields.
    return start / 1000, end / 1000


# Agreement with Prometheus


@pytest.mark.parametrize(
    "expr",
    [
        "M",
        'M{pod=~".*-[12]", app!="nothing"}',
        '{__name__=~"M|queue", pod!~".*0"}',
        "rate(M[1m])",
        "rate(M[20s])",
        "increase(M[7m30s])",
        "sum(M)",
        "avg by (app) (M)",
        "min without (pod) (M)",
        "max(M) by (__name__, app)",
        "sum without () (M)",
        "sum by (app) (rate(M[1m]))",
        "avg(increase(M[5m])) without (pod)",
        "min by (app, missing) (rate(M[2m]))",
        "(MAX((rate(M[45s]))))",
        "4 * ceil(M / 50)",
        "60 * sum by (app) (rate(M[1m])) - 0.5",
        "1 - floor(1e4 / (max by (__name__, app) (M) + 1))",
        "M / 0",
    ],
)
@pytest.mark.parametrize("metric", ["requests_total", "churn_total"])
def test_what_we_compute_equals_prometheus_own_answer(prometheus, proxy, connect, expr, metric):
    start = CHURN_START if metric == "churn_total" else START
    expr = re.sub(r"\bM\b", metric, expr)
    source = connect(proxy.url)
    for grid in {"start": start - 60, "step": 15, "count": 520}, {"start": start + 700.001, "step": 7.3, "count": 300}:
        assert_agree(source.read(expr, **grid), own_answer(prometheus, expr, **grid))
    assert not proxy.requests_to(QUERY_RANGE)


@pytest.mark.parametrize(
    "expr",
    [
        "sum by (app) (rate(M[1m]) and on (pod) M > 500)",
        "rate(M[1m]) unless on (pod) max_over_time(M[5m] offset 3m) >= 900",
        "min by (pod) (M < 300 or 2 * last_over_time(M[2m]))",
        "sum_over_time(M[2m]) / count_over_time(M[2m]) - min_over_time(M[45s])",
        'rate(M[1m]) * on (pod) group_left (tier) label_replace(max by (pod) (M), "tier", "$1", "pod", ".*([0-3])")',
        "increase(M[2m]) * on (app) group_left () avg by (app) (M ^ 0.5)",
        "count by (app) (M) + ignoring (pod) max without (pod) (M != 0)",
        'label_replace(sum(rate(M[1m])) and on () (M == 0), "deployment", "web", "", "")',
    ],
)
@pytest.mark.parametrize("metric", ["requests_total", "churn_total"])
def test_a_join_of_pods_equals_prometheus_own_answer(prometheus, proxy, connect, expr, metric):
    start = CHURN_START if metric == "churn_total" else START
    expr = re.sub(r"\bM\b", metric + '{pod=~".+-[0-9]+"}', expr)
    grid = {"start": start - 60, "step": 5, "count": 1500}  # More than one slice.
    assert_agree(connect(proxy.url).read(expr, **grid), own_answer(prometheus, expr, **grid))
    assert not proxy.requests_to(QUERY_RANGE)


def test_a_join_that_prometheus_refuses_is_refused(prometheus, connect):
    expr = 'queue{pod=~".+"} / on (app) queue{pod=~".+"}'
    for mode, cause in ("remote_read", "two series for"), ("query_range", "duplicate series"):
        with pytest.raises(ReadFailed, match=f"rejected: .*{cause}"):
            connect(prometheus.url, read=mode).read(expr)


def test_equality_on_a_value_with_regex_characters_is_literal(prometheus, connect):
    source = connect(prometheus.url, read="remote_read")
    assert_agree(source.read('queue{app="web.v2"}'), own_answer(prometheus, 'queue{app="web.v2"}'))
    assert source.read('queue{app="c.rt"}') == {}


def test_lookback_follows_the_setting(tmp_path, connect):
    with Prometheus(tmp_path / "server", {"once": [(START, 7)]}, flags=["--query.lookback-delta=2m"]) as server:
        assert_agree(connect(server.url, lookback="2m").read("once"), own_answer(server, "once"))


def test_the_version_is_asked_once_and_sets_the_edge_of_the_lookback(proxy, connect):
    edge = {"start": END - 15 + 300, "count": 1}
    assert connect(proxy.url).read("tick", **edge) == {(("__name__", "tick"),): [MONTH - 1]}
    proxy.rewrite(lambda body: re.sub(rb'"version":"[^"]*"', b'"version":"3.5.0"', body), path=BUILD_INFO)
    source = connect(proxy.url)
    assert source.read("tick", **edge) == {}
    assert source.read("tick", start=edge["start"] - 0.001, count=1)
    assert len(proxy.requests_to(BUILD_INFO)) == 2


@pytest.mark.parametrize(
    "expr",
    [
        "sum(2 * queue)",
        "42",
        "2 * 3",
        "time()",
        "queue ^ 0",
        "-queue / 0",
        "queue offset 5m",
        '{__name__=~"queue"} * 2',
    ],
)
def test_other_promql_goes_by_query_range_even_under_remote_read(prometheus, proxy, connect, expr):
    assert_agree(connect(proxy.url, read="remote_read").read(expr), own_answer(prometheus, expr))
    assert [(request.method, request.path) for request in proxy.requests] == [("POST", QUERY_RANGE)]


def test_a_chunk_encoding_that_we_do_not_know_is_read_by_query_range(prometheus, proxy, connect):
    # No server here writes XOR2, so this is one frame with a chunk of encoding 4.
    frame = b"\x0a\x04\x12\x02\x18\x04"
    crc = 0xFFFFFFFF
    for bit in ((byte >> shift) & 1 for byte in frame for shift in range(8)):
        crc = crc >> 1 ^ (0x82F63B78 if (crc ^ bit) & 1 else 0)
    proxy.rewrite(lambda _: bytes([len(frame)]) + (crc ^ 0xFFFFFFFF).to_bytes(4, "big") + frame, path=READ, times=1)
    expr, grid = "rate(churn_total[1m])", {"start": CHURN_START, "step": 15, "count": 200}
    assert_agree(connect(proxy.url, read="remote_read").read(expr, **grid), own_answer(prometheus, expr, **grid))
    assert [request.path for request in proxy.requests[-2:]] == [READ, QUERY_RANGE]
    assert len(proxy.requests_to(READ)) == 1


@pytest.mark.parametrize("mode", ["remote_read", "query_range"])
def test_no_match_is_empty_and_too_many_series_fail(prometheus, connect, mode):
    source = connect(prometheus.url, read=mode)
    assert source.read("nothing_here") == {}
    assert len(source.read("queue", max_series=6)) == 6
    assert len(source.read("sum(queue)", max_series=1)) == 1
    with pytest.raises(ReadFailed, match="too_large: .* more than 5 series; aggregate"):
        source.read("queue", max_series=5)


# Backends and long reads


def test_auto_moves_to_query_range_and_logs_that_once(victoria, connect):
    with FaultProxy(victoria.url) as proxy:
        source = connect(proxy.url)
        for _ in range(3):
            assert_agree(source.read(), own_answer(victoria))
        assert source.log().count("reading by query_range") == 1
        assert [request.path for request in proxy.requests[-3:]] == [QUERY_RANGE] * 3


def test_remote_read_fails_and_names_the_other_setting(victoria, connect):
    with pytest.raises(ReadFailed, match="rejected: .* no remote read .* 400.* set read: query_range"):
        connect(victoria.url, read="remote_read").read()


@pytest.mark.parametrize("status", [400, 403, 404, 200])
def test_a_gateway_may_block_remote_read_alone(prometheus, proxy, connect, status):
    proxy.answer(status, b"<html>", {"Content-Type": "text/html"}, path=READ)
    source = connect(proxy.url)
    for _ in range(2):
        assert_agree(source.read(), own_answer(prometheus))
    assert source.log().count("no remote read") == 1
    assert len(proxy.requests_to(READ)) == 1


@pytest.mark.parametrize(("status", "path"), [(404, ""), (503, READ), (500, BUILD_INFO)])
def test_a_passing_fault_does_not_change_the_way_of_reading(proxy, connect, status, path):
    source = connect(proxy.url)
    proxy.answer(status, path=path)
    with pytest.raises(ReadFailed, match=f"rejected: .* answered {status}"):
        source.read()
    proxy.heal()
    assert source.read()
    assert proxy.requests[-1].path == READ
    assert source.log() == ""


@pytest.mark.parametrize(
    ("backend", "mode"), [("prometheus", "remote_read"), ("prometheus", "query_range"), ("victoria", "auto")]
)
def test_a_month_at_15_seconds_has_no_gap_or_duplicate(request, connect, backend, mode):
    source = connect(request.getfixturevalue(backend).url, read=mode)
    result = source.read("tick", start=END - 28 * DAY + 4, step=15, count=MONTH)
    assert result == {(("__name__", "tick"),): list(range(MONTH))}


def test_a_rate_is_whole_at_the_seams(prometheus, connect):
    read = {"expr": "rate(tick[10m])", "start": END - 5 * DAY, "step": 60, "count": 5 * 1440}
    assert_agree(connect(prometheus.url, read="remote_read").read(**read), own_answer(prometheus, **read))


@pytest.mark.parametrize(
    ("mode", "path", "reach", "slices"), [("remote_read", READ, 120, 7), ("query_range", QUERY_RANGE, 0, 4)]
)
def test_a_long_read_is_sliced_and_a_short_one_asks_for_little(proxy, connect, mode, path, reach, slices):
    source = connect(proxy.url, read=mode)
    source.read("rate(tick[2m])", start=END - 7 * DAY, step=15, count=7 * DAY // 15)
    spans = [span_of(request) for request in proxy.requests_to(path)]
    assert len(spans) == slices
    assert (spans[0][0], spans[-1][1]) == (END - 7 * DAY - reach, END - 15)
    assert all(after[0] == before[1] + 15 - reach for before, after in itertools.pairwise(spans))

    proxy.requests.clear()
    source.read("rate(tick[2m])", start=END - 30, step=15, count=2)
    assert [span_of(request) for request in proxy.requests] == [(END - 30 - reach, END - 15)]


def test_victoria_metrics_has_a_value_for_the_instant_now(victoria, connect):
    now = int(time.time())
    victoria.write({"live_total": [(now - 300 + i, 10 * i) for i in range(0, 301, 5)]})
    source = connect(victoria.url)
    for step, count in (15, 1), (15, 2), (1, 1), (60, 1):
        result = source.read(
            "sum(rate(live_total[1m]))", start=time.time() - (count - 1) * step, step=step, count=count
        )
        assert result == {(): pytest.approx([10] * count, rel=0.1)}


def test_a_base_path_is_kept(tmp_path, connect):
    with Prometheus(tmp_path / "server", {"once": [(START, 7)]}, flags=["--web.route-prefix=/prometheus"]) as server:
        for mode in "remote_read", "query_range":
            assert connect(server.url + "/prometheus/", read=mode).read("sum(once)", count=1) == {(): [7]}
        with pytest.raises(ReadFailed, match="404.*check url, with its base path"):
            connect(server.url).read()


# External labels


def with_external_labels(**labels):
    return {"global": {"external_labels": labels}}


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    series = ['plain{pod="a"}', 'plain{pod="b"}', 'other{pod="a"}', 'other{pod="a",cluster="us"}']
    series += ['same{pod="a"}', 'same{pod="a",cluster="eu"}', 'owned{pod="a",cluster="eu"}']
    series += ['apart{pod="a"}', 'apart{pod="a",cluster="eu"}', 'apart{pod="b",cluster="us"}']
    history = {name: [(START + 60 * i, 2**number + i) for i in range(60)] for number, name in enumerate(series)}
    history['moved{pod="a",cluster="eu"}'] = [(START + 60 * i, i) for i in range(30)]
    history['moved{pod="a"}'] = [(START + 60 * i, 10**6 + i) for i in range(30, 60)]
    config = with_external_labels(cluster="eu", replica="r.0")
    with Prometheus(tmp_path_factory.mktemp("labelled"), history, config) as server:
        yield server


@pytest.mark.parametrize("metric", ["plain", "other", "same", "owned", "apart", "moved"])
@pytest.mark.parametrize("learnt", [False, True])
def test_a_series_is_the_same_by_either_way_of_reading(labelled, connect, metric, learnt):
    forms = ["M", "sum(M)", "sum by (cluster) (M)", "max without (pod) (rate(M[5m]))"]
    forms += ['M{cluster="eu"}', 'sum(M{cluster="eu"})', 'M{cluster!="eu"}', 'M{cluster=""}', 'M{cluster=~".+"}']
    with FaultProxy(labelled.url) as proxy:
        for expr in (form.replace("M", metric) for form in forms):
            source = connect(proxy.url)
            if learnt:
                source.read("plain")
            assert source.read(expr) == own_answer(labelled, expr), expr
        # Only a series that owns the very label which the server adds needs the server's help.
        assert metric in ("same", "owned", "apart", "moved") or not proxy.requests_to(QUERY_RANGE)


@pytest.mark.parametrize(
    ("expr", "is_asked"),
    [
        ("sum(plain)", False),
        ('sum by (pod) (plain{pod=~"a|b"})', False),
        ('sum by (pod) (plain{pod="a"} * on (pod) owned{pod="a"})', False),
        ("sum by (cluster) (plain)", True),
        ('sum by (pod) (plain{pod="a"} * ignoring (cluster) owned{pod="a"})', True),
        ('sum by (pod) (plain{pod="a"} * on (pod, cluster) other{pod="a"})', True),
    ],
)
def test_the_server_is_asked_only_about_labels_that_make_a_difference(labelled, connect, expr, is_asked):
    """Such a question costs it as much as it has pods, so many rules would cost it the square of their number."""
    with FaultProxy(labelled.url) as proxy:
        assert connect(proxy.url).read(expr) == own_answer(labelled, expr)
        selectors = 2 if "*" in expr else 1
        assert (len(proxy.requests_to(READ)) > selectors) == is_asked


def test_threads_share_one_source(labelled, connect):
    source = connect(labelled.url)
    for _ in range(5):
        assert source.read("other", threads=8) == own_answer(labelled, "other")


def test_external_labels_may_change_while_we_run(tmp_path, connect):
    with Prometheus(tmp_path / "server", {'once{pod="a"}': [(START, 7)]}) as server, FaultProxy(server.url) as proxy:
        source = connect(proxy.url)
        for labels in {}, {"cluster": "eu"}, {"cluster": "us", "zone": "1"}, {}:
            server.reload(with_external_labels(**labels))
            assert_agree(source.read("once"), own_answer(server, "once"))
            proxy.requests.clear()
            source.read("once")
            assert [request.path for request in proxy.requests] == [READ]
